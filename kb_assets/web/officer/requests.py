"""The routes for what the officer asks of the pipeline."""

from uuid import UUID

from kb_assets.db import requests
from kb_assets.web.access import Searchers, officer_router

router = officer_router()


@router.get("/requests/{request}", summary="A request's state and, once it has run, its result")
def one(request: UUID, searchers: Searchers) -> requests.Request:
    with searchers.session() as session:
        return requests.read(session.service, request)
