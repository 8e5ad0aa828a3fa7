"""A local receiver that checks each signature with the Standard Webhooks library, records it, and can fail."""

import base64
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook, WebhookVerificationError

from kb_assets_tests.servers import in_background

SECRET = "whsec_" + base64.b64encode(b"um segredo inventado, so para testes").decode()
DRIP = "drip"  # A reply whose headers keep coming, and never end.


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            self.server.received.append(self.server.verify(body, dict(self.headers)))
        except WebhookVerificationError:
            self.server.rejected += 1
            return self.reply(401)
        status = next(self.server.failures, 204)
        return self.drip() if status == DRIP else self.reply(status)

    def reply(self, status):
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        if self.server.retry_after:
            self.send_header("Retry-After", self.server.retry_after)
        self.end_headers()

    def drip(self):
        with suppress(OSError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not self.server.ending.wait(0.01):
                self.wfile.write(b"a")

    def log_message(self, *arguments):
        pass


@contextmanager
def receiving(base):
    """Sets `base` up to call it. `failures` gives a status for each coming request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as receiver:
        receiver.received, receiver.failures = [], iter(())
        receiver.verify, receiver.rejected = Webhook(SECRET).verify, 0
        receiver.retry_after, receiver.ending = None, threading.Event()
        receiver.origin = f"http://127.0.0.1:{receiver.server_port}"
        base.configure(webhook_url=f"{receiver.origin}/hook/token-no-caminho", webhook_secret=SECRET)
        with in_background(receiver):
            try:
                yield receiver
            finally:
                receiver.ending.set()
