"""A stand-in OpenID provider on loopback, for the tokens and faults that no real one gives."""

import base64
import hashlib
import json
import secrets
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from joserfc import jwt
from joserfc.jwk import ECKey

from kb_assets_tests.servers import in_background

CLIENT_ID, SECRET = "kb", secrets.token_urlsafe(12) + "+/:~"
ANA = {"sub": "1", "name": "Ana Prado", "preferred_username": "aprado", "groups": ["suporte"]}


def new_key(kid):
    return ECKey.generate_key("P-256", {"kid": kid})


def query_of(address):
    return dict(parse_qsl(urlsplit(address).query))


def base64url(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class StandIn(HTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.settings = {"oidc_issuer": self.url, "oidc_client_id": CLIENT_ID, "oidc_client_secret": SECRET}
        self.reset()

    def reset(self):
        self.key, self.codes, self.userinfo, self.is_down = new_key("first"), {}, {"sub": "1"}, False
        self.discovery = {
            "issuer": self.url,
            **{f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token", "userinfo")},
            "end_session_endpoint": f"{self.url}/logout",
            "jwks_uri": f"{self.url}/keys",
            "id_token_signing_alg_values_supported": ["ES256", "HS256", "none"],
        }

    def signed(self, claims, key=None):
        return jwt.encode({"alg": "ES256", "kid": self.key.kid}, claims, key or self.key)

    def approve(self, address, sign=None, **changes):
        """Give the callback's parameters for someone who was sent to `address`. A claim set to None is left out."""
        asked, now, code = query_of(address), int(time.time()), secrets.token_hex(8)
        usual = {"iss": self.url, "aud": CLIENT_ID, "iat": now, "exp": now + 300, "auth_time": now}
        claims = {**usual, "nonce": asked["nonce"], **ANA, **changes}
        token = (sign or self.signed)({name: value for name, value in claims.items() if value is not None})
        self.codes[code] = (asked["code_challenge"], asked["redirect_uri"]), token
        return {"code": code, "state": asked["state"]}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        found = {
            "/.well-known/openid-configuration": self.server.discovery,
            "/keys": {"keys": [self.server.key.as_dict(private=False)]},
            "/userinfo": self.server.userinfo,
        }.get(self.path)
        self.reply(200 if found else 404, found)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        basic = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        client = (
            tuple(map(unquote, basic.split(":"))) if basic else (form["client_id"], form["client_secret"])
        )
        takes_basic = "token_endpoint_auth_methods_supported" not in self.server.discovery
        if client != (CLIENT_ID, SECRET) or bool(basic) != takes_basic:
            return self.reply(401, {"error": "invalid_client"})
        asked, token = self.server.codes.pop(form["code"], (None, None))
        if asked != (
            base64url(hashlib.sha256(form["code_verifier"].encode()).digest()),
            form["redirect_uri"],
        ):
            return self.reply(400, {"error": "invalid_grant"})
        return self.reply(200, {"access_token": "a", "token_type": "Bearer", "id_token": token})

    def reply(self, status, body):
        self.send_response(502 if self.server.is_down else status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(tls=None):
    with StandIn(tls) as provider, in_background(provider):
        yield provider
