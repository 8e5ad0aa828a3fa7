"""`pronto/correcao`: leads' corrections, cleaned and audited again, and kept in step with their tickets."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.cleaning.audit.suspicion import suspect
from kb_assets.cleaning.engine.spans import Span, replace
from kb_assets.cleaning.engine.verdict import Action
from kb_assets.cleaning.written import clean_written_again
from kb_assets.db import erasure_list
from kb_assets.db.queries import Connection, queries
from kb_assets.pipeline import sensitive
from kb_assets.pipeline.bruto.people import directory
from kb_assets.pipeline.limpo.masking import cleaner_of
from kb_assets.pipeline.step import Counts, Step, StepContext

_SQL = queries("corrections")
_SUSPECT = "suspect"
_MOST_SCANS = 20


class _Version(NamedTuple):
    chamado: int
    versao: int
    tipo: str
    texto: str | None
    sensivel: bool
    retida: str | None
    nova: bool
    limpeza: str


class _Chosen(NamedTuple):
    chamado: int
    versao: int
    texto: str
    fala: int
    falas: int
    mesma_fonte: bool

    def place_among(self, messages: Sequence[str]) -> int | None:
        """Find the message by its place if only the rules have changed, and otherwise by its text."""
        if self.mesma_fonte and self.falas == len(messages):
            return self.fala
        same = [place for place, text in enumerate(messages) if text == self.texto]
        return min(same, key=lambda place: abs(place - self.fala), default=None)


def apply_to_published(job: Connection, messages: Mapping[int, Sequence[str]]) -> None:
    """Correct the cases of a batch that has just been written. `messages` has each one as a solution is shown."""
    batch = {"ids": list(messages)}
    for chosen in job.all(_Chosen, _SQL["chosen"], batch):
        shown = messages[chosen.chamado]
        place = chosen.place_among(shown)
        found = {"place": place, "text": None if place is None else shown[place], "messages": len(shown)}
        job.execute(_SQL["point_again"], {"id": chosen.chamado, "version": chosen.versao, **found})
    job.execute(_SQL["follow_source"], batch)
    job.execute(_SQL["apply_to_published"], batch)


def corrected_among(job: Connection, ids: list[int]) -> list[int]:
    return job.all(int, _SQL["corrected"], {"ids": ids})


def clean_corrections(context: StepContext) -> Counts:
    job, recleaner = context.job, _Recleaner(context)
    due = job.all(_Version, _SQL["due"])
    for ticket, group in groupby(due, attrgetter("chamado")):
        before = list(group)
        after = list(map(recleaner.clean, before))
        with job.transaction():
            job.cursor().executemany(_SQL["save_cleaned"], [each._asdict() for each in after])
            if after != before:
                job.execute(_SQL["apply"], {"id": ticket})
            if after != before or any(each.nova for each in before):
                job.execute(_SQL["embed_again"], {"id": ticket})
    return {"corrections_cleaned": len(due), **context.totals(_SQL["totals"])}


class _Recleaner:
    def __init__(self, context: StepContext) -> None:
        job, settings = context.job, context.database.settings
        self._rules, self._language, self._cleaner = context.rules, context.language, cleaner_of(context)
        self._auditor = Auditor(self._language, directory(job))
        self._erased = erasure_list.in_force(job, erasure_list.home_key(settings))
        self._model = sensitive.second_opinion(job, settings)

    def clean(self, version: _Version) -> _Version:
        if version.tipo != "written" or not version.texto:  # A chosen message is cleaned with its ticket.
            return version
        (masked,) = clean_written_again([version.texto], self._cleaner, self._rules, self._erased)
        text = self._without_suspects(masked.text)
        is_suspect = masked.action is not Action.KEPT or text != masked.text
        return version._replace(
            texto=text or None,
            sensivel=bool(sensitive.categories([text], self._language, self._model)),
            retida=_SUSPECT if is_suspect else version.retida,
        )

    def _without_suspects(self, text: str) -> str:
        """Cut what the audit finds, so that the lead can read and mend the rest. A scan gives one find a detector."""
        for _ in range(_MOST_SCANS):
            if not (findings := suspect(text, self._auditor, self._rules)):
                return text
            text = replace(text, (Span(each.start, each.end, "REMOVIDO") for each in findings))[0]
        return ""


STEP = Step(
    "pronto/correcao",
    "Every version of the solutions that leads wrote, cleaned and audited with the present rules and directory. "
    "A suspect one is held back. It runs only when there are some.",
    inputs=("bruto/pessoa",),
    run=clean_corrections,
    is_due=lambda job, rules: job.one(bool, _SQL["is_due"]),
)
