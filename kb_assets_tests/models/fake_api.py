"""A local OpenAI-compatible embeddings server that records what it gets, enforces the limits and can fail."""

import json
import re
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from kb_assets.models import remote
from kb_assets_tests.servers import in_background

KEY = "chave-inventada"
FULL_LENGTH = 1536


def tokens(text):
    return len(text.encode())  # The worst case of any tokenizer.


class Api(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.received = []  # The inputs of every request, refused ones too.
        self.answered = []
        self.failures = iter(())  # A status, or None, for each coming request.
        self.billed = 0
        self.objection = lambda request: None  # Gives a status and a body, as some other server would.
        self.length = None  # Of every vector, whatever is asked for.

    @property
    def everything(self):
        return "\n".join(text for inputs in self.received for text in inputs)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        inputs, api = request["input"], self.server
        api.received.append(inputs)
        if objection := api.objection(request):
            self.reply(*objection)
            return
        sizes = [tokens(text) for text in inputs]
        if self.headers["Authorization"] != f"Bearer {KEY}":
            status = 401
        elif not 0 < len(inputs) <= 2048 or min(sizes) == 0 or max(sizes) > 8192 or sum(sizes) > 300_000:
            status = 400
        else:
            status = next(api.failures, None)
        if status:
            self.reply(status, {"error": {"message": f"Could not embed {inputs[0]}"}})
            return
        api.answered.append(inputs)
        api.billed += sum(sizes) // 4
        length = api.length or request.get("dimensions", FULL_LENGTH)
        data = [{"index": index, "embedding": embedding(text, length)} for index, text in enumerate(inputs)]
        self.reply(200, {"data": data[::-1], "usage": {"prompt_tokens": 0, "total_tokens": sum(sizes) // 4}})

    def reply(self, status, body):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("retry-after-ms", "1")
        self.send_header("Location", "/v1/elsewhere")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def embedding(text, length):
    """Words hashed into the first dimensions, so that a cut vector still means something."""
    vector = [0.0] * length
    for word in re.findall(r"\w{4,}", text.lower()):
        vector[zlib.crc32(word.encode()) % min(length, 251)] += 1
    return vector


@contextmanager
def serving():
    remote._limits.clear()  # An earlier test's server may have had the same port.
    with Api() as api, in_background(api):
        yield api
