"""Opens and resumes investigations. The searcher that each is given must have its asker's scope."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial

from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.investigation.core.belief import belief_of, leader
from kb_assets.investigation.core.loop import investigate
from kb_assets.investigation.core.planner import MostInformative
from kb_assets.investigation.core.protocols import Planner, Precedent
from kb_assets.investigation.core.stops import Budget
from kb_assets.investigation.core.trail import Criterion, Hypothesis, Investigation, Standard, Subject
from kb_assets.investigation.desk import BaseDesk
from kb_assets.investigation.ledger import Ledger
from kb_assets.investigation.model_planner import ModelPlanner
from kb_assets.investigation.platform.scope import PlatformScope
from kb_assets.investigation.platform.symptoms import CHECKS, SLOW, failing, symptom_of
from kb_assets.investigation.read_only import ReadOnly
from kb_assets.investigation.records import BaseRecords
from kb_assets.investigation.store import Store, Trail
from kb_assets.investigation.tickets.reports import Report
from kb_assets.investigation.tickets.scope import TicketScope
from kb_assets.investigation.tickets.topic import topic_of
from kb_assets.investigation.tickets.weeks import WEEK
from kb_assets.search.question import Question
from kb_assets.search.searcher import Searcher
from kb_assets.serving.keys import Caller
from kb_assets.ticket import tidy

_AFTER_A_TICKET = timedelta(days=3)
_LONGEST_SUBJECT = 500
_PRECEDENTS_READ = 200
_YEARS = range(1900, 9000)


def store_of(searcher: Searcher, client: str | None) -> Store:
    return Ledger(searcher, client)


def spike(
    searcher: Searcher,
    asker: Caller,
    until: datetime | None = None,
    about: str | None = None,
    occasion: str | None = None,
) -> Trail:
    """Investigate the week up to `until`, or else up to the newest ticket."""
    _refuse_half_a_load(searcher)
    desk = BaseDesk(searcher)
    if until and until.year not in _YEARS:
        raise KbError(
            "invalid_request", "That date is out of range. Give the last day of the week to examine."
        )
    if not (until := until or desk.newest()):
        raise KbError("not_found", "There is no ticket in this scope, so there is no week to examine.")
    investigation = _new(searcher, Subject(kind="spike", until=until))
    if about is not None:
        investigation.topic = _topic(searcher, about, desk.between(until - WEEK, until))
    return _start(searcher, asker, investigation, occasion)


def ticket(searcher: Searcher, asker: Caller, name: str) -> Trail:
    """Investigate the week around one ticket, given by its id or its key."""
    _refuse_half_a_load(searcher)
    desk = BaseDesk(searcher)
    report = desk.named(name)
    if report.opened_at.year not in _YEARS:
        raise KbError("invalid_request", "That ticket's date is out of range. Correct it in the source.")
    until = max(report.opened_at, min(report.opened_at + _AFTER_A_TICKET, desk.newest() or report.opened_at))
    return _start(searcher, asker, _new(searcher, Subject(kind="ticket", until=until, ticket=report.id)))


def platform(
    database: Database, searcher: Searcher, asker: Caller, check: str | None, occasion: str | None = None
) -> Trail:
    """Investigate a check by its name, slow search by "slow", or by None whichever check is failing."""
    if check not in (None, SLOW, *CHECKS):
        raise KbError("bad_usage", f"There is no such check. Choose one of: {', '.join(CHECKS)}.")
    with open_records(database) as records:
        found = failing(records)
        slow = symptom_of(records, SLOW)
    if check == SLOW:
        # With no step up on record, the latest measurement stands for the occasion.
        since = slow.bad or next(reversed(slow.runs), None)
        subject = Subject(kind="slow", run=since.id if since else None)
    else:
        check = check or next(iter(found), None)
        subject = Subject(kind="check", check=check, run=found.get(check or ""))
    return _start(searcher, asker, _new(searcher, subject), occasion, database)


def resume(database: Database | None, searcher: Searcher, asker: Caller, number: int) -> Trail:
    """`database` is for the inspector's login, which only a question about the platform needs."""
    store = store_of(searcher, asker.client)
    trail = store.read(number)
    if trail.client != asker.client:
        raise KbError(
            "forbidden", "An investigation goes on only in the scope that it began in. Give its --client."
        )
    if set(trail.customers or ()) != set(asker.customers or ()):
        raise KbError("forbidden", "An investigation goes on only among the customers that it began with.")
    if trail.decision or not trail.investigation.stop.can_resume:
        raise KbError("cannot_resume", "That investigation is over. Open a new one.")
    if not (database or trail.investigation.subject.until):
        raise KbError("cannot_resume", "The server cannot look at the platform. Use `kb investigate resume`.")
    if trail.investigation.subject.until:
        _refuse_half_a_load(searcher)
    if not trail.is_whole:
        raise KbError("cannot_resume", "Tickets that it rests on have left the base. Open a new one.")
    return _run(searcher, store, trail, _planner(searcher), database)


def ticket_scope(searcher: Searcher, client: str | None, investigation: Investigation) -> TicketScope:
    subject = investigation.subject
    report = None if subject.ticket is None else BaseDesk(searcher).named(str(subject.ticket))
    approved = _precedents(store_of(searcher, client), subject)
    desk = BaseDesk(searcher, searcher.settings.investigation_seconds)
    return TicketScope(investigation, desk, approved, report)


@contextmanager
def open_records(database: Database, seconds: float | None = None) -> Iterator[BaseRecords]:
    with database.connect(Role.INSPECTOR) as inspector:
        yield BaseRecords(ReadOnly(inspector, seconds), database.settings)


def _refuse_half_a_load(searcher: Searcher) -> None:
    """Refuse a half-loaded base, in which the open tickets, published first, would look like a spike.

    A warning would not do: the trail would outlive it, and could be approved as a precedent.
    """
    if searcher.service.one(bool, queries("trails")["load"]):
        raise KbError(
            "still_loading",
            "Much of the history has not been loaded yet, so weeks cannot be compared. Let `kb load` finish.",
        )


def _topic(searcher: Searcher, about: str, week: list[Report]) -> Hypothesis:
    if len(typed := tidy(about)) > _LONGEST_SUBJECT:
        raise KbError(
            "invalid_request", f"The subject is over {_LONGEST_SUBJECT} characters. Give a few words."
        )
    # Under a limit it is cleaned without the other customers' people, so it may still name one.
    may_keep = searcher.scope.customers is None and not searcher.gate.objects_to(typed)
    return topic_of(typed, searcher.clean(Question(title=typed)).title, week, may_keep)


def _new(searcher: Searcher, subject: Subject) -> Investigation:
    settings = searcher.settings
    weights = (settings.weight_temporal, settings.weight_independent, settings.weight_precedent)
    by_criterion = dict(zip(Criterion, (*weights, settings.weight_uncontradicted), strict=True))
    standard = Standard(weights=by_criterion, threshold=settings.investigation_threshold)
    return Investigation(subject=subject, standard=standard)


def _planner(searcher: Searcher) -> Planner:
    asks_a_model = searcher.settings.investigation_planner == "model"
    return ModelPlanner(searcher.cleaner, searcher.payer) if asks_a_model else MostInformative()


def _start(
    searcher: Searcher,
    asker: Caller,
    investigation: Investigation,
    occasion: str | None = None,
    database: Database | None = None,
) -> Trail:
    store, planner = store_of(searcher, asker.client), _planner(searcher)
    return _run(searcher, store, store.open(investigation, asker.name, occasion), planner, database)


def _run(
    searcher: Searcher, store: Store, trail: Trail, planner: Planner, database: Database | None
) -> Trail:
    settings, investigation = searcher.settings, trail.investigation
    budget = Budget(
        settings.investigation_steps, settings.investigation_seconds, settings.investigation_tokens
    )
    save = partial(store.save, trail)
    if investigation.subject.until:
        investigate(investigation, ticket_scope(searcher, trail.client, investigation), planner, budget, save)
    else:
        assert database
        with open_records(database, budget.seconds) as records:
            scope = PlatformScope(investigation, records, _precedents(store, investigation.subject))
            investigate(investigation, scope, planner, budget, save)
    return store.read(trail.id)


def _precedents(store: Store, subject: Subject) -> list[Precedent]:
    """Give the causes approved on earlier occasions. Approving a cause must not make it its own precedent."""

    def is_earlier(other: Subject) -> bool:
        if subject.until and other.until:
            return other.until <= subject.until - WEEK
        same_question = (other.kind, other.check) == (subject.kind, subject.check)
        return same_question and (other.run or 0) < (subject.run or 0)

    return [
        Precedent(trail.id, best.hypothesis)
        for trail in store.newest(_PRECEDENTS_READ, approved=True)
        if trail.is_whole and is_earlier(trail.investigation.subject)
        if (best := leader(belief_of(trail.investigation)))
    ]
