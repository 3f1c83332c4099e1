"""The sockets of a Server: HTTP/1.1 in front of the core, and HTTPS from it to webhooks."""

from __future__ import annotations

import re
import selectors
import socket
import ssl
from contextlib import closing, suppress
from http import HTTPStatus
from http.client import HTTPException, HTTPSConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from kubelith import _native

_MOST_BODY_BYTES = (3 << 20) + 1  # the core refuses a body of this size
_MOST_WEBHOOK_BYTES = 16 << 20
_PIECE_BYTES = 64 << 10
_FOLD = re.compile(r"[\r\n]+[ \t]*")  # str.split() would also cut at the bytes 0x85 and 0xa0 of UTF-8
_MILLISECONDS_BETWEEN_LOOKS = 500  # at whether the client of an idle watch is still there


class Listener(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, core: _native.Server) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.core = core
        self.connections: set[socket.socket] = set()
        self._wake_up, self._alarm = socket.socketpair()

    def server_bind(self) -> None:
        """Without HTTPServer's look-up of the host's name, which can take seconds."""
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def listen(self) -> None:
        """As serve_forever(), but it polls nothing and so stops at once."""
        with self, self._wake_up, selectors.DefaultSelector() as selector, suppress(OSError, ValueError):
            selector.register(self.socket, selectors.EVENT_READ)
            selector.register(self._wake_up, selectors.EVENT_READ)
            while all(key.fileobj is self.socket for key, _ in selector.select()):
                with suppress(ConnectionError):  # on macOS and Windows, from a client that has left already
                    connection, address = self.socket.accept()
                    self.connections.add(connection)
                    self.process_request(connection, address)

    def shutdown_request(self, request: Any) -> None:
        self.connections.discard(request)
        super().shutdown_request(request)

    def stop(self) -> None:
        self.core.close()
        with self._alarm, suppress(OSError):
            self._alarm.send(b"!")
        for each in [self.socket, *self.connections]:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RD)  # what is being answered is still sent


class _Handler(BaseHTTPRequestHandler):
    server: Listener
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def answer(self) -> None:
        try:
            body = self._read_body()
        except ValueError:
            self.send_error(HTTPStatus.BAD_REQUEST, "The body does not have the length that it states")
            return
        headers = "".join(f"{name}: {_FOLD.sub(' ', value)}\n" for name, value in self.headers.items())
        target, header_lines = (text.encode("latin-1").replace(b"\0", b"%00") for text in (self.path, headers))
        response = self.server.core.request(self.command, target, header_lines, body)
        code, lines, whole = response.parts()
        head = b"HTTP/1.1 %d %s\r\n%s" % (code, self.responses.get(code, ("Unknown",))[0].encode(), lines)
        if whole is None:
            self.wfile.write(head + b"Transfer-Encoding: chunked\r\n\r\n")
            self._send_stream(response)
        else:
            self.wfile.write(
                head + b"Content-Length: %d\r\n\r\n" % len(whole) + (b"" if self.command == "HEAD" else whole)
            )

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer

    def _read_body(self) -> bytes:
        body = bytearray()
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            self._read_into(body, int(self.headers.get("Content-Length", 0)))
            return bytes(body)
        while size := int(self.rfile.readline(_PIECE_BYTES).partition(b";")[0], 16):
            self._read_into(body, size)
            self.rfile.readline(_PIECE_BYTES)
        while self.rfile.readline(_PIECE_BYTES).strip():  # trailers
            pass
        return bytes(body)

    def _read_into(self, body: bytearray, size: int) -> None:
        """What is past the limit is read and dropped, so that the client gets to see the refusal."""
        while size:
            piece = self.rfile.read(min(size, _PIECE_BYTES)) if size > 0 else b""
            if not piece:
                raise ValueError("the body is cut short")
            body += piece[: _MOST_BODY_BYTES - len(body)]
            size -= len(piece)

    def _send_stream(self, response: _native.Response) -> None:
        while (chunk := response.next(_MILLISECONDS_BETWEEN_LOOKS)) is not None:
            if chunk:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            elif self._client_has_left():
                break
        self.wfile.write(b"0\r\n\r\n")

    def _client_has_left(self) -> bool:
        self.connection.setblocking(False)
        try:
            return not self.connection.recv(1, socket.MSG_PEEK)
        except BlockingIOError:
            return False
        finally:
            self.connection.setblocking(True)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def post_to_webhook(url: bytes, ca_bundle: bytes, body: bytes, seconds: int) -> tuple[int, bytes]:
    """The core asks only for URLs on loopback. This follows no redirect and uses no proxy."""
    try:
        parts = urlsplit(url.decode())
        context = ssl.create_default_context(cadata=ca_bundle.decode() or None)
        with closing(HTTPSConnection(parts.netloc, timeout=seconds, context=context)) as connection:
            target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
            connection.request("POST", target, body, {"Content-Type": "application/json", "Accept": "application/json"})
            response = connection.getresponse()
            return response.status, response.read(_MOST_WEBHOOK_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        return 0, str(error).encode()
