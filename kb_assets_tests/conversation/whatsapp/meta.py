"""A stand-in for Meta: the Cloud API on a local port, and the signed deliveries that it makes to the webhook.

with meta.serving(base) as api, meta.sender_of(base) as sender:
    body, headers = api.deliver(meta.text(meta.PHONE, "Oi"))  # Post these to the webhook.
    sender.drain()
    api.texts(meta.PHONE), api.options(meta.PHONE)

Someone who is not all digits, such as `USER_ID`, hides the phone.
"""

import hashlib
import hmac
import json
import secrets
import threading
import time
from base64 import b64encode
from collections import defaultdict
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from kb_assets.conversation.whatsapp.sender import Sender
from kb_assets.db.roles import Role

TOKEN, APP_SECRET, VERIFY_TOKEN = "EAAG-invented-access-token", "invented-app-secret", "invented-verify-token"
NUMBER, DESK_PHONE = "106540352242922", "551130000000"
PHONE, USER_ID = "5511999990001", "BR.1349120865530274191"
DAY = 24 * 3600
# Faults for `Meta.fail`, beside an HTTP status with Meta's code. The message is taken and the line is then cut,
# or the call hangs until `Meta.released` is set.
CUT, HANG = "cut", "hang"
_MIME_TYPES = {
    "audio": "audio/ogg; codecs=opus",
    "image": "image/jpeg",
    "video": "video/mp4",
    "sticker": "image/webp",
}


def message_id(who):
    """Like Meta's, it holds the phone in Base64."""
    return "wamid." + b64encode(f"\x1c\x18\r{who}\x15\x02{secrets.token_hex(10)}".encode()).decode()


def message(who, kind, content, id=None, at=None, number=NUMBER, user_id=None, **more):
    """The `value` of a change that brings one message. `at` is in Unix seconds. A phone may come with a `user_id`."""
    sender = {"from" if who.isdigit() else "from_user_id": who}
    sent = {**sender, "id": id or message_id(who), "timestamp": str(int(at or time.time())), "type": kind}
    return _value(number, contacts=[_contact(who, user_id)], messages=[{**sent, kind: content, **more}])


def text(who, body, **how):
    return message(who, "text", {"body": body}, **how)


def button(who, option, title="Opção", **how):
    return _click(who, "button_reply", {"id": option, "title": title}, **how)


def row(who, option, title="Opção", description=None, **how):
    chosen = {"id": option, "title": title} | ({"description": description} if description else {})
    return _click(who, "list_reply", chosen, **how)


def media(who, kind="audio", caption=None, **how):
    content = {
        "mime_type": _MIME_TYPES.get(kind, "application/pdf"),
        "sha256": "0" * 43 + "=",
        "id": "1003383421387256",
    }
    own = {"audio": {"voice": True}, "sticker": {"animated": False}, "document": {"filename": "nota.pdf"}}
    return message(who, kind, content | own.get(kind, {}) | ({"caption": caption} if caption else {}), **how)


def status(who, id, state="delivered", code=None, number=NUMBER, user_id=None):
    said = {"id": id, "status": state, "timestamp": str(int(time.time()))}
    said["recipient_id" if who.isdigit() else "recipient_user_id"] = who
    if code:
        said["errors"] = [
            {"code": code, "title": "Failed", "message": "Failed", "error_data": {"details": f"To {who}"}}
        ]
    contacts = {"contacts": [_contact(who, user_id)]} if user_id or not who.isdigit() else {}
    return _value(number, statuses=[said], **contacts)


def delivery(*values):
    changes = [{"field": "messages", "value": value} for value in values]
    return {"object": "whatsapp_business_account", "entry": [{"id": "102290129340398", "changes": changes}]}


def signed(payload, secret=APP_SECRET):
    """The body and the headers of a delivery, from a dict or from raw bytes."""
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    signature = hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    return body, {"Content-Type": "application/json", "X-Hub-Signature-256": f"sha256={signature}"}


def _contact(who, user_id):
    ids = {"wa_id": who, "user_id": user_id} if who.isdigit() else {"user_id": who}
    return {"profile": {"name": "Cliente"}, **{name: value for name, value in ids.items() if value}}


def _click(who, kind, chosen, **how):
    context = {"from": DESK_PHONE, "id": message_id(who)}
    return message(who, "interactive", {"type": kind, kind: chosen}, context=context, **how)


def _value(number, **content):
    metadata = {"display_phone_number": DESK_PHONE, "phone_number_id": number}
    return {"messaging_product": "whatsapp", "metadata": metadata, **content}


def body_of(sent):
    return sent["text"]["body"] if sent["type"] == "text" else sent["interactive"]["body"]["text"]


def options_of(sent):
    """A message's buttons or rows, each with its `id` and `title`."""
    action = sent.get("interactive", {}).get("action", {})
    rows = [each for section in action.get("sections", []) for each in section["rows"]]
    return rows or [each["reply"] for each in action.get("buttons", [])]


def broken_limits(sent):
    """Name the limits that a message breaks. Sizes are in UTF-16 units, the strictest reading of "characters"."""
    options, action = options_of(sent), sent.get("interactive", {}).get("action", {})
    is_text, is_list = sent["type"] == "text", "sections" in action
    sized = [("body", body_of(sent), 4096 if is_text else 1024)]
    sized += [("list button", action["button"], 20)] if is_list else []
    for option in options:
        sized += [
            ("id", option["id"], 200 if is_list else 256),
            ("title", option["title"], 24 if is_list else 20),
        ]
        sized += [("description", option["description"], 72)] if "description" in option else []
    broken = [
        name for name, words, most in sized if not words.strip() or len(words.encode("utf-16-le")) > 2 * most
    ]
    if not is_text and not 1 <= len(options) <= (10 if is_list else 3):
        broken.append("number of options")
    unique = ("id",) if is_list else ("id", "title")
    return broken + [
        f"repeated {key}" for key in unique if len({each[key] for each in options}) < len(options)
    ]


class Taken(NamedTuple):
    id: str
    message: dict


class Meta:
    def __init__(self):
        self.url = ""
        self.token = TOKEN
        self.wrote_at = {}  # Unix seconds by person. Someone who is not here has no window.
        self.taken = defaultdict(list)  # By person.
        self.refused = []  # The code of each refusal that was not asked for.
        self.calls = 0
        self.hanging, self.released = threading.Event(), threading.Event()
        self._faults = defaultdict(list)

    def deliver(self, *values):
        """Open the window of those who write, and give the body and the headers to post."""
        for each in (each for value in values for each in value.get("messages", [])):
            who = each.get("from") or each["from_user_id"]
            self.wrote_at[who] = max(self.wrote_at.get(who, 0), int(each["timestamp"]))
        return signed(delivery(*values))

    def fail(self, who, *faults):
        """Script the next calls for someone: `(status, code[, headers])`, CUT, HANG, or None for no fault."""
        self._faults[who].extend(faults)

    def texts(self, who):
        return [body_of(each.message) for each in self.taken[who]]

    def options(self, who, since=0):
        return [option for each in self.taken[who][since:] for option in options_of(each.message)]

    def answer(self, path, authorization, sent):
        """Give the status, the body and the headers, or None to cut the line."""
        self.calls += 1
        who = sent.get("to") or sent.get("recipient") or ""
        if code := self._objection(path, authorization, who, sent):
            self.refused.append(code)
            return _refusal(who, 401 if code == 190 else 400, code)
        fault = self._faults[who].pop(0) if self._faults[who] else None
        if isinstance(fault, tuple):
            return _refusal(who, *fault)
        if fault == HANG:
            self.hanging.set()
            self.released.wait()
        self.taken[who].append(taken := Taken(message_id(who), sent))
        contact = {"input": who, "wa_id" if who.isdigit() else "user_id": who}
        body = {"messaging_product": "whatsapp", "contacts": [contact], "messages": [{"id": taken.id}]}
        return None if fault == CUT else (200, body, {})

    def _objection(self, path, authorization, who, sent):
        if authorization != f"Bearer {self.token}":
            return 190
        if path != f"/v23.0/{NUMBER}/messages" or sent.get("messaging_product") != "whatsapp":
            return 100
        if not who or who.isdigit() != ("to" in sent) or broken_limits(sent):
            return 131009
        return 131047 if time.time() - self.wrote_at.get(who, 0) > DAY else None


def _refusal(who, status, code, headers=None):
    error = {
        "message": f"(#{code}) Not sent to {who}",
        "type": "OAuthException",
        "code": code,
        "fbtrace_id": "Az8or2yhqk",
    }
    return status, {"error": error} if code is not None else "A proxy's page", headers or {}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not (answer := self.server.meta.answer(self.path, self.headers["Authorization"], sent)):
            self.close_connection = True
            return
        code, body, headers = answer
        content = json.dumps(body).encode()
        self.send_response(code)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def serving(base=None):
    """Run the stand-in, and set `base` up to use it."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.meta = meta = Meta()
        meta.url = f"http://127.0.0.1:{server.server_port}/v23.0"
        if base:
            base.configure(
                whatsapp_url=meta.url,
                whatsapp_token=TOKEN,
                whatsapp_app_secret=APP_SECRET,
                whatsapp_verify_token=VERIFY_TOKEN,
            )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield meta
        finally:
            meta.released.set()
            server.shutdown()


@contextmanager
def sender_of(base):
    """A sender whose `drain()` sends all that is due."""
    assert base.settings.whatsapp_url.startswith("http://127.0.0.1:")
    with base.database.connect(Role.SERVICE) as service, closing(Sender(service, base.settings)) as sender:
        yield sender
