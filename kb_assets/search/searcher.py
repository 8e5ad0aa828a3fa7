"""Answers questions as the reader of `pronto`. The service role supplies the cleaning and the model."""

import time
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
from psycopg import sql

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.models.embedders import Model, ModelRow, open_embedder
from kb_assets.models.pretrained import PretrainedEmbedder
from kb_assets.models.protocol import Vectors
from kb_assets.models.spec import HISTORY
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.search.query import Embedding, Query
from kb_assets.search.question import MAX_RESULTS, CustomerQuestion, Question
from kb_assets.search.question_cleaner import QuestionCleaner, Unfamiliar, open_cleaner
from kb_assets.search.ranker import SHOWN, Ranker
from kb_assets.search.rankings import DEFAULT_RANKING, RANKINGS
from kb_assets.search.reading.reading import read
from kb_assets.search.shown.suggestions import Answer, answer

_SQL = queries("search")
_SECONDS_BEFORE_RETRY = 30


class Ranked(NamedTuple):
    tickets: list[int]
    words_only: str | None


class Scope(NamedTuple):
    """What the database says of the reader's login."""

    is_staff: bool
    customers: list[str] | None  # None is the whole base.


class Searcher:
    def __init__(self, reader: Connection, cleaner: QuestionCleaner) -> None:
        self.reader = reader
        self.cleaner = cleaner
        self.service, self.settings, self.gate = cleaner.service, cleaner.settings, cleaner.gate
        self._failures: dict[str, tuple[str, float]] = {}

    @cached_property
    def scope(self) -> Scope:
        return self.reader.one(Scope, _SQL["scope"])

    @property
    def payer(self) -> str | None:
        """The customer whose share of the spending cap this searcher draws on, or None for staff."""
        return None if self.scope.is_staff else next(iter(self.scope.customers or ()), None)

    def under_limit(self) -> "Searcher":
        """Give a searcher for the reader's present limit. It reaches `servico` by that login too."""
        limited = Searcher(self.reader, self.cleaner)
        limited.service, limited._failures = self.reader, self._failures
        return limited

    def rank(self, question: Question, k: int, ranking: str = DEFAULT_RANKING) -> Ranked:
        """Give the full ranking, however weak, and with near-duplicates unfolded."""
        check_options(k, ranking)
        with self.query(self.clean(question)) as query:
            return Ranked([ticket for ticket, _ in RANKINGS[ranking](query, k)], query.words_only)

    def suggest(self, question: Question, k: int = SHOWN, ranking: str = DEFAULT_RANKING) -> Answer:
        check_options(k, ranking)
        return self.answer(self.clean(question), k, ranking)

    def answer(
        self, cleaned: Question, k: int = SHOWN, ranking: str = DEFAULT_RANKING, ticket: int | None = None
    ) -> Answer:
        with self.query(cleaned, ticket=ticket) as query:
            return answer(query, k, ranking, self.settings, with_weaker=self.scope.is_staff)

    def clean(self, question: Question) -> Question:
        question.check()
        title, text = self.cleaner.clean(question.title, question.text, self.scope.customers)
        client = self.cleaner.stored_customer(question.client)
        cleaned = question.model_copy(update={"title": title, "text": text, "client": client})
        if self.scope.customers is None:
            return cleaned
        guarded = "", ""
        with suppress(KbError):  # A refusal would depend on the whole directory.
            guarded = self.cleaner.clean(question.title, question.text)
        return CustomerQuestion.model_construct(**dict(cleaned), guarded=guarded)

    def outbound(self, guarded: str) -> str:
        """Prepare a customer's text, already masked with the whole directory, for an API or a chat model."""
        if self.gate.objects_to(guarded):
            return guarded  # Masking more could take away the cue by which the gate stops it.
        return Unfamiliar.of(guarded, self.reader).names_masked_in(guarded)

    @contextmanager
    def query(
        self,
        cleaned: Question,
        models: list[str] | None = None,
        ticket: int | None = None,
        purpose: Purpose = Purpose.QUESTION,
    ) -> Iterator[Query]:
        """Open one snapshot, with the active models unless others are named. `ticket` is the text's origin."""
        with self.reader.transaction(), self.reader.keeping_plans(), ThreadPoolExecutor(1) as aside:
            self.reader.execute(_SQL["begin_search"])
            stored = self.reader.all(ModelRow, _SQL["models"], {"models": models})
            reading = read(cleaned.title, cleaned.text, self.reader, self.cleaner.language, cleaned.filters)
            text = f"{reading.title}\n{reading.text}"
            unfamiliar = Unfamiliar() if self.scope.customers is None else Unfamiliar.of(text, self.reader)
            embeddings = []
            words_only = None if stored else "no_model"
            for model in map(Model.of, stored):
                if not model.destination:
                    given = unfamiliar.removed_from(text) if model.spec.kind == HISTORY else text
                elif not reading.states_a_problem:
                    given = ""
                elif isinstance(cleaned, CustomerQuestion):
                    given = self.outbound("\n".join(cleaned.guarded))
                else:  # The gate needs the markers and the cues that reading takes away.
                    given = f"{cleaned.title}\n{cleaned.text}"
                vector, failure = self._embed(Passage(given.strip(), ticket), model, purpose, aside)
                words_only = words_only or failure
                if vector is not None:
                    embeddings.append(Embedding(model, vector))
            ranker = ranker_of(stored)
            if len(embeddings) < len(stored):
                ranker.calibration = ranker.calibration.unmeasured()
            yield Query(self.reader, cleaned, reading, ranker, embeddings, words_only, unfamiliar.stems)

    def _embed(
        self, passage: Passage, model: Model, purpose: Purpose, aside: Executor
    ) -> tuple[Vectors | Future[Vectors] | None, str | None]:
        """Give the question's vector, or the reason code for going by words alone."""
        code, until = self._failures.get(model.name, (None, 0.0))
        if time.monotonic() < until:
            return None, code
        if not passage.text:
            return None, None
        try:
            embedder = open_embedder(model, self.cleaner.service, self.gate)
            if isinstance(embedder, PretrainedEmbedder):
                # Once it is open it gives a vector for any text, so the database can search meanwhile.
                return aside.submit(lambda: np.asarray(embedder.embed([passage], purpose)[0])), None
            with self.gate.charging(self.payer):
                (vector,) = embedder.embed([passage], purpose)
            if model.spec.kind == HISTORY and vector is not None and not vector.any():
                with self._service_in_snapshot():  # A switch of model may just have deleted the weights.
                    (vector,) = embedder.embed([passage], purpose)
        except KbError as error:
            if purpose is Purpose.EVALUATION:
                raise  # A figure measured without the model would pass for the model's.
            self._failures[model.name] = error.code, time.monotonic() + _SECONDS_BEFORE_RETRY
            return None, error.code
        if vector is None:
            return None, "question_blocked"
        return vector if vector.any() else None, None

    @contextmanager
    def _service_in_snapshot(self) -> Iterator[None]:
        """Let the service's connection see the base as the reader's does."""
        service, snapshot = self.cleaner.service, self.reader.one(str, _SQL["export_snapshot"])
        with service.transaction():
            service.execute(_SQL["repeatable_read"])
            service.execute(sql.SQL(_SQL["use_snapshot"]).format(snapshot))
            yield


def ranker_of(models: list[ModelRow]) -> Ranker:
    return Ranker(**next((row.ordenador for row in models if row.ordenador), {}))


def check_options(k: int, ranking: str) -> None:
    if ranking not in RANKINGS:
        raise KbError("unknown_ranking", f"There is no such ranking. Choose one of: {', '.join(RANKINGS)}.")
    if not 1 <= k <= MAX_RESULTS:
        raise KbError("bad_k", f"The number of results must be from 1 to {MAX_RESULTS}.")


@contextmanager
def open_searcher(database: Database, reader: Connection | None = None) -> Iterator[Searcher]:
    """Open a searcher as staff, or with the scope of the customer's login `reader`."""
    with reader or database.connect(Role.READER) as reader, open_cleaner(database) as cleaner:
        if not cleaner.has_base:
            raise database.no_base()
        yield Searcher(reader, cleaner)
