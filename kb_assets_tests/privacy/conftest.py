"""Copies of loaded bases, since a copy is several times quicker than a load."""

from contextlib import ExitStack, contextmanager

import pytest

from kb_assets_tests.privacy.people import WITH_HER
from kb_assets_tests.support import HISTORY


@pytest.fixture(scope="session")
def copy_of(server, tmp_path_factory):
    """Loads each history once. `loaded` cannot be the template, since other tests may be connected to it."""
    templates = {}

    @contextmanager
    def copy(tickets, folder):
        if id(tickets) not in templates:
            template = stack.enter_context(server.base(tmp_path_factory.mktemp("template")))
            template.load(tickets)
            templates[id(tickets)] = template.database.job_login()["dbname"]
        with server.base(folder, templates[id(tickets)]) as base:
            base.database.create()
            yield base

    with ExitStack() as stack:
        yield copy


@pytest.fixture
def history(copy_of, tmp_path):
    """A base that holds `HISTORY`, for one test to change."""
    with copy_of(HISTORY, tmp_path) as base:
        yield base


@pytest.fixture
def with_her(copy_of, tmp_path):
    """A base that holds `WITH_HER`, for one test to change."""
    with copy_of(WITH_HER, tmp_path) as base:
        yield base
