"""A scripted local OpenAI-compatible chat server that records what it gets.

    with fake_chat.serving(base) as chat:            # turns every route on; or serving(base, "judge")
        chat.script += [{"relevant": True}, 500, "not JSON", lambda request: {...}]
        chat.otherwise = lambda request: {...}       # once the script has run out; HTTP 503 if unset
        ...
        chat.requests[0].user, chat.everything

An answer is a dict (sent as JSON), a str (sent as it is), an int (an HTTP failure, which the client may
retry), bytes (the whole response body), a status with its body, or a function of the request that gives one of those.
"""

import json
from contextlib import contextmanager, suppress
from http.server import ThreadingHTTPServer
from typing import NamedTuple

from kb_assets.models import chat
from kb_assets_tests.models import fake_api
from kb_assets_tests.servers import in_background

KEY = "chave-inventada-do-chat"
MODEL = "modelo-inventado"
UNSUPPORTED = (
    "minLength maxLength pattern format minimum maximum multipleOf patternProperties unevaluatedProperties "
    "propertyNames minProperties maxProperties unevaluatedItems contains minContains maxContains minItems "
    "maxItems uniqueItems default"
)


class Request(NamedTuple):
    model: str
    system: str
    user: str
    schema: dict
    authorization: str
    body: dict


def refused_by_azure(node):
    """List the keywords, at any depth, that Azure's strict mode does not support."""
    if isinstance(node, list):
        return [keyword for each in node for keyword in refused_by_azure(each)]
    if not isinstance(node, dict):
        return []
    inner = [list(value.values()) if key in ("properties", "$defs") else value for key, value in node.items()]
    return [key for key in node if key in UNSUPPORTED.split()] + refused_by_azure(inner)


class ChatServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []  # Failed ones too.
        self.script = []
        self.otherwise = 503

    @property
    def everything(self):
        return "\n".join(json.dumps(request.body, ensure_ascii=False) for request in self.requests)


class Handler(fake_api.Handler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        system, user, *_ = (message["content"] for message in body["messages"])
        schema = body["response_format"]["json_schema"]["schema"]
        request = Request(body["model"], system, user, schema, self.headers["Authorization"], body)
        self.server.requests.append(request)
        if keywords := refused_by_azure(schema):  # So every test of a use checks the schema that it sends.
            self.reply(400, {"error": {"message": f"Invalid schema: {keywords} is not permitted."}})
            return
        try:
            answer = self.server.script.pop(0)
        except IndexError:
            answer = self.server.otherwise
        with suppress(ConnectionError):  # The client may have given up.
            self.answer(request, answer(request) if callable(answer) else answer)

    def answer(self, request, answer):
        if isinstance(answer, int):
            self.reply(answer, {"error": {"message": f"Could not answer {request.user}"}})
        elif isinstance(answer, tuple):
            self.reply(*answer)
        elif isinstance(answer, bytes):
            self.reply(200, json.loads(answer))
        else:
            content = answer if isinstance(answer, str) else json.dumps(answer)
            choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": content}}
            read = len(request.system + request.user)
            usage = {"prompt_tokens": read // 4, "completion_tokens": len(content) // 4}
            self.reply(200, {"choices": [choice], "usage": usage})


@contextmanager
def serving(base=None, *routes):
    """Points the named routes of `base` at the server, or all of them if none is named."""
    chat._dialects.clear()  # An earlier test's server may have had the same port.
    with ChatServer() as server:
        if base and routes:
            own = {name: {"url": server.url, "key": KEY, "model": MODEL} for name in routes}
            base.configure(route={**base.settings.route, **own})
        elif base:
            base.configure(chat_url=server.url, chat_key=KEY, chat_model=MODEL)
        with in_background(server):
            yield server
