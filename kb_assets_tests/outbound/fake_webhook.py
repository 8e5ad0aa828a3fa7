"""A local receiver that checks each signature with the Standard Webhooks library, records it, and can fail."""

import base64
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

from kb_assets_tests.servers import in_background

SECRET = "whsec_" + base64.b64encode(b"um segredo inventado, so para testes").decode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append(Webhook(SECRET).verify(body, dict(self.headers)))
        self.send_response(next(self.server.failures, 204))
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def receiving(base):
    """Sets `base` up to call it. `failures` gives a status for each coming request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as receiver:
        receiver.received, receiver.failures = [], iter(())
        receiver.origin = f"http://127.0.0.1:{receiver.server_port}"
        base.configure(webhook_url=f"{receiver.origin}/hook/token-no-caminho", webhook_secret=SECRET)
        with in_background(receiver):
            yield receiver
