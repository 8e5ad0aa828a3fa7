"""Which role may call which route. Every route of the application must be in the table."""

import re
import uuid

import pytest

from kb_assets.errors import KbError
from kb_assets.serving import keys
from kb_assets_tests.web.serving import app_of, bearer

CUSTOMER, STAFF, LEAD, OFFICER = {"customer"}, {"agent", "lead"}, {"lead"}, {"officer"}
# The first pattern that matches "METHOD path" decides.
ADMITTED = {
    r"GET /v1/me": CUSTOMER | STAFF | OFFICER,
    r"\w+ /v1/privacy/.*": OFFICER,
    r"\w+ /v1/tickets/\{ticket\}/retirement": LEAD,
    r"GET /v1/tickets/\{ticket\}/twins": LEAD,
    r"GET /v1/open-tickets/clients|POST /v1/suggestions/\{question_id\}": CUSTOMER | STAFF,
    r"GET /v1/articles": STAFF,
    r"GET /v1/articles/\{id\}": CUSTOMER | STAFF,
    r"\w+ /v1/(articles.*|tickets/\{ticket\}/article-draft)": LEAD,
    r"GET /v1/insights": LEAD,
    r"\w+ /v1/(tickets/\{ticket\}/solution.*|flagged-solutions)": LEAD,
    r"GET /v1/(problems|gaps)": LEAD,
    r"POST /v1/investigations/\{number\}/decision": LEAD,
    r"\w+ /v1/alerts.*": STAFF,
    r"POST /v1/drafts": STAFF,
    r"POST /v1/tickets/\{ticket\}/leak-report": STAFF,
    r"\w+ /v1/conversations/.*": CUSTOMER,
    r"\w+ /v1/investigations.*": CUSTOMER | STAFF,
    r"GET /v1/(filters|open-tickets|new-cases|tickets/\{ticket\}(/suggestions)?)": CUSTOMER | STAFF,
    r"POST /v1/(suggestions|feedback)": CUSTOMER | STAFF,
}
BODIES = {"POST /v1/conversations/{id}/turns": {"idempotency_key": "k1", "text": "oi"}}


def test_each_role_is_refused_the_routes_of_the_others(history):
    scopes = {
        "customer": {"client": "acme"},
        "agent": {},
        "lead": {"is_lead": True},
        "officer": {"is_officer": True},
    }
    headers = {role: bearer(history, role, **scope) for role, scope in scopes.items()}
    wanted, admitted = {}, {}
    with app_of(history) as app:
        assert {role: app.get("/v1/me", headers=key).json()["role"] for role, key in headers.items()} == {
            role: role for role in scopes
        }
        for path, methods in app.get("/openapi.json").json()["paths"].items():
            for method in map(str.upper, methods) if path.startswith("/v1/") else ():
                route = f"{method} {path}"
                wanted[route] = next(
                    (who for form, who in ADMITTED.items() if re.fullmatch(form, route)), None
                )
                address = re.sub(r"\{\w+\}", "987654", path.replace("{id}", str(uuid.uuid4())))
                request = {"method": method, "url": address, "json": BODIES.get(route, {})}
                assert app.request(**request).status_code == 401, route
                admitted[route] = {
                    role
                    for role, key in headers.items()
                    if app.request(**request, headers=key).status_code != 403
                }
        assert app.post("/mcp", json={}, headers=headers["officer"]).status_code == 403
    assert admitted == wanted


@pytest.mark.parametrize("other", [{"client": "acme"}, {"is_lead": True}])
def test_the_officers_key_has_no_other_role(loaded, other):
    with pytest.raises(KbError, match="one role"):
        keys.add(loaded.database, "dpo", is_officer=True, **other)
