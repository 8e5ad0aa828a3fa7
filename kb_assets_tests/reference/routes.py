"""The page of routes, from the application with every optional part on. Building it opens no database."""

import asyncio
import re
from collections.abc import Iterator

from fastapi.routing import APIRoute, iter_route_contexts
from pydantic import SecretStr

from kb_assets.db.database import Database
from kb_assets.errors import KbError
from kb_assets.serving.keys import Caller
from kb_assets.settings import Settings
from kb_assets.web import access, conversations, pages
from kb_assets.web.app import build_app
from kb_assets_tests.reference.page import described, page

_INTRODUCTION = """
These are the routes of `kb serve`, by who may call them. For those under `/v1`, `GET /openapi.json` gives the
parameters, bodies and errors. [api.md](api.md) explains keys and answers.

A route takes a key or a signed-in session. Those marked † take no session, and those marked ‡ refuse staff who are
limited to some customers. A customer's key reaches only that customer's data.
"""
_OF_NO_KEY = """
`/auth` exists only with `KB_OIDC_ISSUER`. `/whatsapp` exists only with `KB_WHATSAPP_APP_SECRET`, and checks Meta's
signature or verify token. The proxy of `kb deploy` opens `/metrics` only to the addresses in `--metrics-from`.

The pages and `/static/` hold no data, so they need no key either: {}.
"""
CALLERS = {
    "customer": Caller("", client="acme"),
    "agent": Caller(""),
    "lead": Caller("", is_lead=True),
    "officer": Caller("", is_officer=True),
}
_LIMITED = Caller("", is_lead=True, customers=("acme",))
_HEADINGS = {
    ("customer", "agent", "lead", "officer"): "Every role",
    ("customer", "agent", "lead"): "Customers, agents and leads",
    ("customer",): "Customers",
    ("agent", "lead"): "Agents and leads",
    ("lead",): "Leads",
    ("officer",): "The data-protection officer",
    (): "No key",
}
# Unlike the class's own constructor, this reads neither the environment nor .env.
_EVERYTHING_ON = Settings.model_construct(
    whatsapp_app_secret=SecretStr("secret"),
    public_url="https://kb.example",
    oidc_issuer="https://login.example",
    oidc_client_id="kb",
    oidc_client_secret=SecretStr("secret"),
)


def render() -> str:
    sections, fixed = {heading: [] for heading in _HEADINGS.values()}, []
    for route in sorted(all_routes(), key=lambda route: route.path_format):
        if route.endpoint.__module__ == pages.__name__:
            fixed.append(route.path_format)
        elif not route.path_format.endswith("/"):  # That is a second spelling of the route beside it.
            sections[_HEADINGS[roles_of(route)]].append(_entry(route))
    addresses = ", ".join(f"`{path}`" for path in fixed if not path.startswith("/static/"))
    sections["No key"].append(_OF_NO_KEY.format(addresses))
    return page("Routes", _INTRODUCTION, sections)


def all_routes() -> list:
    routes = iter_route_contexts(build_app(Database(_EVERYTHING_ON)).routes)
    return [route for route in routes if isinstance(route.original_route, APIRoute)]


def roles_of(route) -> tuple[str, ...]:
    """Give the roles that the route's guards admit, or none if it asks for no key."""
    if not isinstance(route.original_route, access.KeyedRoute):
        return ()
    return tuple(role for role, caller in CALLERS.items() if _admits(route, caller))


def _admits(route, caller: Caller) -> bool:
    needs = set(_dependencies(route.dependant))
    try:
        route.original_route.check(caller)
        for guard in needs & {access._staff, access._lead}:
            asyncio.run(guard(caller))
    except KbError:
        return False
    # The channel itself refuses whoever is no customer.
    return conversations._channel not in needs or caller.client is not None


def _dependencies(dependant) -> Iterator:
    for each in dependant.dependencies:
        yield each.call
        yield from _dependencies(each)


def _entry(route) -> str:
    name, marks = f"{'|'.join(sorted(route.methods))} {route.path_format}", ""
    if roles := roles_of(route):
        if not route.original_route.takes_sessions:
            marks = "†"
        elif "lead" in roles and not _admits(route, _LIMITED):
            marks = "‡"
    first_sentence = re.split(r"(?<=\.) ", described(name, route.description))[0]
    token = " The chat page's token opens it too." * isinstance(
        route.original_route, conversations.ConversationRoute
    )
    return f"- `{name}`{marks}: {first_sentence}{token}"
