"""A proxy on loopback in front of a test's API server, which breaks watches when it is told to."""

import json
import socket
import ssl
import threading
from base64 import b64decode
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain
from pathlib import Path
from urllib.parse import urlsplit

import yaml

EXPIRED = {"type": "ERROR", "object": {"apiVersion": "v1", "kind": "Status", "code": 410, "reason": "Expired"}}


class FlakyProxy(ThreadingHTTPServer):
    def __init__(self, kubeconfig):
        super().__init__(("127.0.0.1", 0), _Handler)
        config = yaml.safe_load(Path(kubeconfig).read_text())
        self.cluster, self.token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
        self.requests = []
        self.watches = []
        self.is_watched = threading.Event()
        self.is_up = threading.Event()
        self.is_up.set()
        self.expired = set()  # the paths whose next watch gets a 410

    def connect(self):
        url = urlsplit(self.cluster["server"])
        if url.scheme == "http":
            return HTTPConnection(url.netloc), url.path
        pem = self.cluster.get("certificate-authority-data")
        context = ssl.create_default_context(
            cafile=self.cluster.get("certificate-authority"), cadata=pem and b64decode(pem).decode()
        )
        return HTTPSConnection(url.netloc, context=context), url.path

    @contextmanager
    def outage(self, *, expire):
        """Cuts each watch in the middle of an event, and holds back new ones until the block ends."""
        assert self.is_watched.wait(20)
        self.is_up.clear()
        self.is_watched.clear()
        watches, self.watches = self.watches, []
        for handler in watches:
            self.expired |= {urlsplit(handler.path).path} if expire else set()
            handler.cut()
        try:
            yield
        finally:
            self.is_up.set()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.writing = threading.Lock()

    def cut(self):
        with self.writing, suppress(OSError):
            self.connection.sendall(b'9\r\n{"type":"\r\n')
            self.connection.shutdown(socket.SHUT_RDWR)
        with suppress(OSError):
            self.upstream.shutdown(socket.SHUT_RDWR)

    def forward(self):
        proxy, path, is_watch = self.server, urlsplit(self.path).path, "watch=true" in self.path
        proxy.requests.append(self.path)
        if is_watch:
            proxy.is_up.wait()
        if is_watch and path in proxy.expired:
            proxy.expired.remove(path)
            return self.answer(200, [json.dumps(EXPIRED).encode() + b"\n"])
        upstream, prefix = proxy.connect()
        headers = {"Authorization": f"Bearer {proxy.token}", "Content-Type": self.headers.get("Content-Type", "")}
        upstream.request(
            self.command, prefix + self.path, self.rfile.read(int(self.headers["Content-Length"] or 0)), headers
        )
        response = upstream.getresponse()
        self.upstream = upstream.sock
        with suppress(OSError, HTTPException):
            self.answer(response.status, iter(response.read1, b""), is_watch)
        upstream.close()

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward

    def answer(self, code, chunks, is_watch=False):
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        if is_watch:
            self.server.watches.append(self)
            self.server.is_watched.set()
        for chunk in chain(chunks, [b""]):
            with self.writing:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def log_message(self, *_):
        pass


@contextmanager
def flaky_proxy(kubeconfig, folder):
    """The proxy has a `kubeconfig` of its own."""
    with FlakyProxy(kubeconfig) as proxy:
        proxy.kubeconfig = folder / "proxy.kubeconfig"
        config = {
            "clusters": [{"name": "proxy", "cluster": {"server": f"http://127.0.0.1:{proxy.server_port}"}}],
            "users": [{"name": "proxy", "user": {}}],
            "contexts": [{"name": "proxy", "context": {"cluster": "proxy", "user": "proxy"}}],
            "current-context": "proxy",
        }
        proxy.kubeconfig.write_text(json.dumps(config))
        threading.Thread(target=proxy.serve_forever, args=(0.01,)).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
