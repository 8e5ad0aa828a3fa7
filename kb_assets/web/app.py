"""Builds the application: its pools, its routes and its background jobs."""

import os
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, closing
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from kb_assets.conversation.channel import Channel
from kb_assets.conversation.configured import configured_graph
from kb_assets.db.database import Database
from kb_assets.serving.pool import SearcherPool
from kb_assets.serving.shared import Shared
from kb_assets.serving.sign_in.registration import registration_of
from kb_assets.serving.sizing import ALONE, Sizes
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
from kb_assets.web.envelope import Envelope
from kb_assets.web.lead import articles, corrections, problems
from kb_assets.web.officer import held, log, report, requests
from kb_assets.web.traffic import Traffic


def build_app(
    database: Database,
    link_key: bytes | None = None,
    has_webhook: bool = False,
    runs_jobs: bool = False,
    sizes: Sizes = ALONE,
    shared: Shared | None = None,
    traffic: Traffic | None = None,
) -> FastAPI:
    """Only with `runs_jobs` does it start the background jobs that its parts add to `app.state.jobs`.

    One of several processes is given its `sizes`, and the `shared` and `traffic` of them all.
    """
    searchers, traffic = SearcherPool(database, shared, sizes), traffic or Traffic()
    draft_searchers = searchers.for_drafts()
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
                    traffic.join(os.getpid())
                    yield

    def wake(name: str) -> None:
        for job in app.state.jobs:
            if job.name == name:
                job.wake()

    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(
        title="kb-assets", version=version("kb-assets"), docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.state.searchers, app.state.draft_searchers = searchers, draft_searchers
    app.state.access = AccessControl(searchers, link_key)
    app.state.has_webhook = has_webhook
    app.state.jobs, app.state.wake = [], wake
    app.state.monitoring = monitoring.Monitoring(database, traffic)
    app.add_middleware(Envelope, traffic=traffic)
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
