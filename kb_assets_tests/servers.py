"""Runs a test's HTTP server."""

import threading
from contextlib import contextmanager


@contextmanager
def in_background(server):
    thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
    thread.start()
    try:
        yield
    finally:
        server.shutdown()
        thread.join()
