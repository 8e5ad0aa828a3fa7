"""The order of the routines that run on one text.

    extract   1 normalise, 2 secrets              once, before anything is stored
    mask      3 personal data, then names         again whenever the rules change
    trim      4 to 6 quotes, notices, courtesy    on each masked message

Nothing here raises on a text: one that cannot be cleaned is held, with a reason.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field

from kb_assets.cleaning.engine.normalise import normalise
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.engine.spans import Page, Scanner, Span, replace
from kb_assets.cleaning.engine.tables import find_cells
from kb_assets.cleaning.engine.verdict import FAILED, Action, Cleaned
from kb_assets.cleaning.identifiers.addresses import DATES_AND_POSTCODES, find_addresses
from kb_assets.cleaning.identifiers.contacts import CONTACTS
from kb_assets.cleaning.identifiers.documents import DOCUMENTS
from kb_assets.cleaning.identifiers.logins import LOGINS, find_more_logins
from kb_assets.cleaning.identifiers.siblings import with_siblings
from kb_assets.cleaning.lang.identifier_words import PERSONAL_COLUMNS
from kb_assets.cleaning.names.directory import Directory, Person
from kb_assets.cleaning.names.finder import NameFinder, NameRules
from kb_assets.cleaning.secrets.finder import find_secrets
from kb_assets.cleaning.threads import noise
from kb_assets.errors import KbError
from kb_assets.settings import Language

RULES_NUMBER = 2  # Raise it whenever any routine's output changes; docs/cleaning.md says how.
NORMALISATION_NUMBER = 1  # Raise it whenever normalise's output changes, so the source is read again.

MAX_CHARACTERS = 12_000_000
# A marker changes what its neighbours look like, so a text is read again until nothing more is found.
_MOST_PASSES = 8
# Past this many doubtful names in one text, the model is not asked and all are masked.
_MOST_DOUBTS = 200
_MODEL_CONTEXT = 60
_TOO_LONG = Cleaned("", Action.HELD, ("too_long",))
_UNSETTLED = Cleaned("", Action.HELD, ("unsettled",))

_REASONS = {
    "SEGREDO": "secret",
    "CIFRADO": "encrypted_block",
    "CLIENTE": "client_name",
    "ATENDENTE": "agent_name",
    "PESSOA": "person_name",
    "PROCESSO": "lawsuit_number",
    "DOCUMENTO": "document",
    "CARTAO": "card",
    "CONTA": "bank_account",
    "PLACA": "plate",
    "TELEFONE": "phone",
    "ENDERECO": "address",
    "NASCIMENTO": "birth_date",
    "REMOVIDO": "operator_rule",
}
_PERSONAL_DATA = Scanner([*DOCUMENTS, *CONTACTS, *LOGINS, *DATES_AND_POSTCODES])
_UNMISTAKABLE = _PERSONAL_DATA.only("CPF", "CNPJ", "PROCESSO", "EMAIL")


@dataclass
class _Draft:
    """A text on its way through the routines."""

    text: str
    reasons: list[str] = field(default_factory=list)
    held: Cleaned | None = None
    changed: bool = True
    doubts: list[Span] = field(default_factory=list)

    def attempt(self, step: Callable[["_Draft"], None]) -> None:
        if len(self.text) > MAX_CHARACTERS:
            self.held = _TOO_LONG
        if self.held:
            return
        try:
            step(self)
        except Exception:
            self.held = FAILED

    def cut(self, spans: Iterable[Span]) -> None:
        self.text, markers = replace(self.text, spans)
        self.reasons += (_REASONS.get(marker, marker.lower()) for marker in dict.fromkeys(markers))
        self.changed |= bool(markers)

    def cut_all(self, find: Callable[[Page], Iterable[Span]]) -> None:
        for _ in range(_MOST_PASSES):
            self.changed = False
            self.cut(find(Page(self.text)))
            if not self.changed:
                return
        self.held = _UNSETTLED

    def verdict(self) -> Cleaned:
        return self.held or Cleaned(self.text, reasons=tuple(dict.fromkeys(self.reasons)))


def extract(raw: str, rules: OperatorRules) -> Cleaned:
    """Give what may be stored of a source's text: it is normalised, and its secrets are masked."""

    def normalise_draft(draft: _Draft) -> None:
        plain = normalise(draft.text)
        draft.text, draft.reasons = plain.text, list(plain.reasons)

    draft = _Draft(raw)
    draft.attempt(normalise_draft)
    return _without_secrets(draft, rules)


def extract_again(text: str, rules: OperatorRules) -> Cleaned:
    """Apply today's secret rules to a text that is already normalised."""
    return _without_secrets(_Draft(text), rules)


def extract_also(extracted: Cleaned, find: Callable[[Page], Iterable[Span]]) -> Cleaned:
    """Mask what one more rule finds in an extracted text."""
    draft = _Draft(extracted.text)
    draft.attempt(lambda draft: draft.cut(find(Page(draft.text))))
    return extracted.then(draft.verdict())


def _without_secrets(draft: _Draft, rules: OperatorRules) -> Cleaned:
    draft.attempt(lambda draft: draft.cut_all(lambda page: [*find_secrets(page), *rules.secrets(page)]))
    return draft.verdict()


class Cleaner:
    """Runs the routines that need the directory, the operator's rules or a model."""

    def __init__(
        self,
        language: Language,
        people: Iterable[Person],
        rules: OperatorRules,
        find_names: NameFinder | None,
    ) -> None:
        self._language = language
        self._directory = Directory(people)
        self._names = NameRules(self._directory, portuguese=language == "portuguese")
        self._rules = rules
        self._find_names = find_names

    def clean(self, raws: Sequence[str], templates: Container[int] = ()) -> list[Cleaned]:
        """Run every routine on each message, from the source's text to what is worth keeping."""
        extracted = [extract(raw, self._rules) for raw in raws]
        masked = self.mask([each.text for each in extracted])
        return [
            first.then(second).then(self._trim(second.text, templates))
            for first, second in zip(extracted, masked, strict=True)
        ]

    def mask(self, texts: Sequence[str]) -> list[Cleaned]:
        """Mask the personal data in extracted texts. They come in a batch only because that speeds up the model."""
        unsettled = drafts = [_Draft(text) for text in texts]
        for _ in range(_MOST_PASSES):
            for draft in unsettled:
                draft.changed = False
                draft.attempt(self._read)
            self._ask_model([draft for draft in unsettled if draft.doubts and not draft.held])
            unsettled = [draft for draft in unsettled if draft.changed and not draft.held]
        for draft in unsettled:
            draft.held = _UNSETTLED
        return [draft.verdict() for draft in drafts]

    def mask_label(self, text: str) -> Cleaned:
        """Mask only unmistakable personal data in a module, version or key, since these serve as filters."""

        def find(page: Page) -> list[Span]:
            found = [*_UNMISTAKABLE.find(page), *self._names.find_full_names(page)]
            return [*self._rules.unless_kept(page, found), *self._rules.removed(page)]

        draft = _Draft(text)
        draft.attempt(lambda draft: draft.cut_all(find))
        return draft.verdict()

    def _read(self, draft: _Draft) -> None:
        page = Page(draft.text)
        found = [
            *with_siblings(page, _PERSONAL_DATA.find(page)),
            *find_addresses(page),
            *self._directory.find_logins(page),
            *find_more_logins(page),
            *find_cells(page, PERSONAL_COLUMNS),
        ]
        draft.cut([*self._rules.removed(page), *self._rules.unless_kept(page, found)])
        if draft.changed:
            page = Page(draft.text)
        names, doubts = self._names.find(page)
        draft.cut(self._rules.unless_kept(page, names))
        # The model is asked only once the rules find nothing more, since by then most doubtful names are masked.
        draft.doubts = [] if draft.changed or not self._find_names else self._rules.unless_kept(page, doubts)

    def _ask_model(self, drafts: list[_Draft]) -> None:
        """Mask the doubtful names that the model confirms. It reads only the few words around each."""
        asked = [draft for draft in drafts if len(draft.doubts) <= _MOST_DOUBTS]
        passages = list({_passage(draft.text, span)[0]: None for draft in asked for span in draft.doubts})
        try:
            answers = self._find_names(passages) if passages and self._find_names else []
        except KbError:
            raise  # The model could not be fetched, which must fail the run and not hold a text.
        except Exception:
            for draft in asked:
                draft.held = FAILED
            answers = [[] for _ in passages]
        people = dict(zip(passages, answers, strict=True))

        def is_confirmed(text: str, span: Span) -> bool:
            passage, offset = _passage(text, span)
            return any(
                start < span.end - offset and span.start - offset < end for start, end in people[passage]
            )

        for draft in drafts:
            too_many = len(draft.doubts) > _MOST_DOUBTS
            draft.cut([span for span in draft.doubts if too_many or is_confirmed(draft.text, span)])

    def _trim(self, masked: str, templates: Container[int]) -> Cleaned:
        try:
            return noise.trim(masked, self._language, templates)
        except Exception:
            return FAILED


def _passage(text: str, span: Span) -> tuple[str, int]:
    """Give the whole words around a span on its own line, and the offset at which they start."""
    start, end = max(0, span.start - _MODEL_CONTEXT), span.end + _MODEL_CONTEXT
    before, after = text[start : span.start], text[span.end : end]
    before = before.rpartition("\n")[2] if "\n" in before or not start else before.partition(" ")[2]
    after = after.partition("\n")[0] if "\n" in after or end >= len(text) else after.rpartition(" ")[0]
    return before + text[span.start : span.end] + after, span.start - len(before)
