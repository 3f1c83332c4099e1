"""Speaks to a language server as an editor does."""

import json
import subprocess
from pathlib import Path
from typing import IO, Any, cast

Json = Any


class Client:
    def __init__(self, command: list[str | Path], root: Path) -> None:
        self.root = root
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=root)
        self._input, self._output = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        self._count = 0
        self.diagnostics: dict[str, Json] = {}
        self.settings: Json = {}

    def initialize(self, capabilities: Json = None) -> Json:
        result = self.request(
            "initialize", {"processId": None, "rootUri": self.root.as_uri(), "capabilities": capabilities or {}}
        )
        self.notify("initialized", {})
        return result

    def write(self, data: bytes) -> None:
        self._input.write(data)
        self._input.flush()

    def send(self, **message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def notify(self, method: str, params: Json) -> None:
        self.send(method=method, params=params)

    def receive(self) -> Json:
        headers = dict(line.lower().split(b":", 1) for line in iter(lambda: self._output.readline().strip(), b""))
        message = json.loads(self._output.read(int(headers[b"content-length"])).decode())
        if message.get("method") == "textDocument/publishDiagnostics":
            self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
        elif message.get("method") == "workspace/configuration":
            self.send(
                id=message["id"],
                result=[self.settings.get(item.get("section"), {}) for item in message["params"]["items"]],
            )
        elif "method" in message and "id" in message:
            self.send(id=message["id"], result=None)
        return message

    def request(self, method: str, params: Json = None) -> Json:
        """The result, or else the whole message with its error."""
        self._count += 1
        self.send(id=self._count, method=method, params=params)
        while (message := self.receive()).get("id") != self._count or "method" in message:
            pass
        return message.get("result", message)

    def next_diagnostics(self, uri: str) -> Json:
        self.diagnostics.pop(uri, None)
        while uri not in self.diagnostics:
            self.receive()
        return self.diagnostics[uri]

    def uri(self, name: str) -> str:
        return (self.root / name).as_uri()

    def open(self, text: str, name: str = "a.yaml") -> Json:
        self.notify(
            "textDocument/didOpen",
            {"textDocument": {"uri": self.uri(name), "languageId": "yaml", "version": 1, "text": text}},
        )
        return self.next_diagnostics(self.uri(name))

    def change(self, *changes: Json, name: str = "a.yaml") -> Json:
        self._count += 1
        document = {"uri": self.uri(name), "version": 1 + self._count}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})
        return self.next_diagnostics(self.uri(name))

    def ask(self, what: str, name: str = "a.yaml", **params: Json) -> Json:
        return self.request(f"textDocument/{what}", {"textDocument": {"uri": self.uri(name)}, **params})

    def close(self) -> int:
        self._input.close()
        self._output.read()
        self._output.close()
        return self.process.wait(60)


def position(line: int, character: int) -> Json:
    return {"line": line, "character": character}


def edit(start: tuple[int, int], end: tuple[int, int], text: str) -> Json:
    return {"range": {"start": position(*start), "end": position(*end)}, "text": text}
