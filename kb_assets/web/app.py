"""Builds the application: routes, headers, metrics, and failures that hold no text."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager, closing
from importlib.metadata import version

import prometheus_client as prometheus
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from kb_assets.conversation.channel import Channel
from kb_assets.conversation.configured import configured_graph
from kb_assets.db.database import Database
from kb_assets.serving.pool import SearcherPool
from kb_assets.serving.sign_in.registration import registration_of
from kb_assets.web import (
    alerts,
    api,
    conversations,
    drafts,
    failures,
    investigations,
    leak_reports,
    mcp_endpoint,
    monitoring,
    pages,
    sign_in,
    whatsapp,
)
from kb_assets.web.access import AccessControl
from kb_assets.web.lead import articles, corrections, problems
from kb_assets.web.officer import held, log, report, requests

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_METHODS = ("GET", "POST", "PUT", "DELETE")


def build_app(
    database: Database, link_key: bytes | None = None, has_webhook: bool = False, runs_jobs: bool = False
) -> FastAPI:
    """Only with `runs_jobs` does it start the background jobs that its parts add to `app.state.jobs`."""
    # Drafts have a pool of their own, so that no search waits for a model.
    searchers, draft_searchers = SearcherPool(database), SearcherPool(database)
    channel = Channel(searchers, configured_graph(database.settings))

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with closing(searchers), closing(draft_searchers), closing(channel), closing(app.state.monitoring):
            async with mcp_endpoint.serving(app):
                with ExitStack() as jobs:
                    if app.state.whatsapp:
                        jobs.callback(app.state.whatsapp.close)
                    for job in app.state.jobs if runs_jobs else ():
                        jobs.enter_context(job.running())
                    yield

    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(
        title="kb-assets", version=version("kb-assets"), docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.state.searchers, app.state.draft_searchers = searchers, draft_searchers
    app.state.access = AccessControl(searchers, link_key)
    app.state.has_webhook = has_webhook
    app.state.jobs = []
    app.state.monitoring = monitoring.Monitoring(database)
    registry = app.state.monitoring.registry
    seconds = prometheus.Histogram(
        "kb_request_seconds", "Time to answer a request.", ("method", "route", "status"), registry=registry
    )

    @app.middleware("http")
    async def around(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
        started = time.perf_counter()
        try:
            response = await handle(request)
        except Exception as error:  # Left to the server, its traceback would go to the log with its message.
            response = failures.respond(request, error)
        response.headers.update(_HEADERS)
        # The labels are the route's template and a known method, so that no caller can choose one.
        route = getattr(request.scope.get("route"), "path_format", "other")
        method = request.method if request.method in _METHODS else "other"
        status = getattr(request.state, "counted_status", response.status_code)
        seconds.labels(method, route, status).observe(time.perf_counter() - started)
        return response

    for kind in (HTTPException, RequestValidationError):
        app.add_exception_handler(kind, failures.respond)
    app.include_router(monitoring.router)
    for routes in (held, requests, log, report, leak_reports, corrections, problems, articles, alerts):
        app.include_router(routes.router)
    # The route of a case takes any path under a ticket, so the others come before it.
    app.include_router(api.for_every_role)
    app.include_router(api.router)
    app.include_router(drafts.router)
    conversations.add_to(app, channel)
    app.state.whatsapp = whatsapp.add_to(app, channel, database.settings)
    app.include_router(investigations.router)
    app.include_router(mcp_endpoint.router)
    if registration := registration_of(database.settings):
        sign_in.add_to(app, searchers, registration)
    pages.add_to(app, registration.origin if registration else None)
    return app
