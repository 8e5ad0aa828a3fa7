"""Debian's Glewlwyd, a real OpenID provider, on loopback with a database and a key of its own."""

import json
import secrets
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import httpx2
from joserfc.jwk import RSAKey

from kb_assets_tests.integration.processes import free_port, is_listening, running, wait_for

SHARED = Path("/usr/share")
PASSWORD = secrets.token_urlsafe(12)
CONFIGURATION = """
port={port}
bind_address="127.0.0.1"
external_url="{url}"
login_url="login.html"
api_prefix="api"
static_files_path="{folder}/webapp/"
static_files_mime_types=({{extension=".html" mime_type="text/html"}}, {{extension=".css" mime_type="text/css"}},
                         {{extension=".js" mime_type="application/javascript"}},
                         {{extension=".json" mime_type="application/json"}})
log_mode="console"
log_level="ERROR"
cookie_secure=0
cookie_same_site="lax"
session_key="provider_session"
admin_scope="g_admin"
profile_scope="g_profile"
user_module_path="/usr/lib/glewlwyd/user"
client_module_path="/usr/lib/glewlwyd/client"
user_auth_scheme_module_path="/usr/lib/glewlwyd/scheme"
plugin_module_path="/usr/lib/glewlwyd/plugin"
hash_algorithm="SHA512"
database={{type="sqlite3" path="{folder}/provider.db"}}
"""
SETUP = """
UPDATE g_user_module_instance
SET gumi_parameters = json_set(gumi_parameters, '$.data-format.groups', json('{a_list}'), '$.pbkdf2-iterations', 1000);
UPDATE g_client_module_instance
SET gcmi_parameters = json_set(gcmi_parameters, '$.data-format.post_logout_redirect_uris', json('{a_list}'));
UPDATE g_scope SET gs_password_required = 1;
"""


@contextmanager
def provider(folder, origin, people):
    """`people` maps a login to a name and groups. Gives the settings of a client that is served at `origin`."""
    port, secret = free_port(), secrets.token_urlsafe(24)
    url = f"http://127.0.0.1:{port}"
    _install(folder)
    (folder / "provider.conf").write_text(CONFIGURATION.format(port=port, url=url, folder=folder))
    with running(["glewlwyd", "-c", folder / "provider.conf"], stdout=subprocess.DEVNULL) as process:
        wait_for(lambda: is_listening(port), 60, process=process, pause=0.05)
        with httpx2.Client(base_url=f"{url}/api", trust_env=False, timeout=60) as admin:
            _configure(admin, url, origin, secret, people)
        yield {"oidc_issuer": f"{url}/api/oidc", "oidc_client_id": "kb", "oidc_client_secret": secret}


def _install(folder):
    pages, ignored = folder / "webapp", shutil.ignore_patterns("config.json", "admin.js", "fonts", "*.map")
    shutil.copytree(SHARED / "glewlwyd/webapp", pages, ignore=ignored)
    shutil.copy(SHARED / "glewlwyd/templates/config.json", pages)
    a_list = json.dumps({"multiple": True, "read": True, "write": True})
    with closing(sqlite3.connect(folder / "provider.db")) as database, database:
        database.executescript((SHARED / "dbconfig-common/data/glewlwyd/install/sqlite3").read_text())
        database.executescript(SETUP.format(a_list=a_list))


def _configure(admin, url, origin, secret, people):
    def post(path, **body):
        admin.post(path, json=body).raise_for_status()

    post("/auth/", username="admin", password="password")  # What its manual gives a new database.
    key = RSAKey.generate_key(2048, {"kid": "test", "alg": "RS256"})
    claims = [
        {"name": name, "user-property": source, "type": "string", "mandatory": True}
        for name, source in (("groups", "groups"), ("preferred_username", "username"))
    ]
    parameters = {
        "iss": f"{url}/api/oidc",
        "jwks-private": json.dumps({"keys": [key.as_dict(private=True)]}),
        "jwks-show": True,
        "auth-type-code-enabled": True,
        **{f"auth-type-{kind}-enabled": False for kind in ("token", "none", "password", "client", "refresh")},
        **{f"{kind}-duration": 600 for kind in ("code", "access-token", "refresh-token")},
        "pkce-allowed": True,
        "pkce-required": True,
        "session-management-allowed": True,
        "front-channel-logout-allowed": True,  # Without it, its own sign-out page fails.
        "session-cookie-name": "provider_sid",
        "session-cookie-expiration": 3600,
        "allowed-scope": ["openid"],
        "name-claim": "mandatory",
        "claims": claims,
    }
    post("/mod/plugin/", module="oidc", name="oidc", display_name="OIDC", parameters=parameters)
    post(
        "/client/",
        client_id="kb",
        name="Base de conhecimento",
        confidential=True,
        client_secret=secret,
        token_endpoint_auth_method=["client_secret_basic"],
        authorization_type=["code"],
        redirect_uri=[f"{origin}/auth/callback"],
        post_logout_redirect_uris=[f"{origin}/auth/left"],
        scope=["openid"],
    )
    for login, (name, groups) in people.items():
        post(
            "/user/",
            username=login,
            name=name,
            password=PASSWORD,
            scope=["openid", "g_profile"],
            groups=groups,
        )
