"""Python's HTTP server for the app. What is answered, and to whom, is decided in the core."""

import http.server
import threading
import urllib.parse
from collections.abc import Callable

Handle = Callable[
    [str, dict[str, str], str, str, int, Callable[[], bytes]], tuple[int, dict[str, str], bytes]
]


def serve(handle: Handle) -> int:
    """Start to answer on a free port of 127.0.0.1, and give that."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            path, _, query = self.path.partition("?")
            host, origin, size = (
                self.headers.get(key, "") for key in ("Host", "Origin", "Content-Length")
            )
            length = int(size) if size.isdecimal() and len(size) < 19 else 0
            fields = dict(urllib.parse.parse_qsl(query))
            status, headers, body = handle(
                path, fields, host, origin, length, lambda: self.rfile.read(length)
            )
            self.send_response(status)
            for key, value in {**headers, "Content-Length": str(len(body))}.items():
                self.send_header(key, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_: object, **__: object) -> None:
            """An address holds the token."""

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port
