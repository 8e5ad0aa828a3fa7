"""The order of the routines that run on one text.

    extract   1 normalise, 2 secrets              once, before anything is stored
    mask      3 personal data, then names         again whenever the rules change
    trim      4 to 6 quotes, notices, courtesy    on each masked message

Nothing here raises on a text: one that cannot be cleaned is held, with a reason.
This file imports every routine and they all import `engine/`, so there it would make a circle.
"""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Sequence

from more_itertools import chunked

from kb_assets.cleaning.engine.draft import MOST_PASSES, UNSETTLED, Draft
from kb_assets.cleaning.engine.memory import remembering
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.engine.spans import Page, Span
from kb_assets.cleaning.engine.verdict import FAILED, Cleaned
from kb_assets.cleaning.engine.views import LONG, View, find_in, views
from kb_assets.cleaning.extraction import extract
from kb_assets.cleaning.identifiers.finder import UNMISTAKABLE, find_identifiers
from kb_assets.cleaning.identifiers.keyed import find_keyed
from kb_assets.cleaning.names.directory import Directory, Person
from kb_assets.cleaning.names.finder import NameRules, Usage
from kb_assets.cleaning.names.guess import Guess, NameFinder, doubts_among
from kb_assets.cleaning.threads import noise
from kb_assets.errors import KbError
from kb_assets.settings import Language

RULES_NUMBER = 6  # Raise it whenever any routine's output changes; docs/extending.md says how.
NORMALISATION_NUMBER = 3  # Raise it whenever normalise's output changes, so the source is read again.

_BATCH = 500  # The model is faster on many texts at once, and their evidence must fit in memory.
_LONGEST_SHARED = LONG // 3  # No view of a text this short is long.

# These are the pieces of a long text that have been read for identifiers, and for names.
_Read = tuple[set[str], set[str]]


class _Pass(Draft):
    """One reading of a text. It knows nothing of the text's thread, so equal texts can share it."""

    def __init__(self, text: str, read: _Read | None = None) -> None:
        super().__init__(text, changed=False)
        self.read, self.is_done = read, False
        self.guesses: dict[Guess, View] = {}
        self.named: dict[str, str] = {}
        self._views: list[View] = []

    def views(self) -> list[View]:
        self._views = self._views or views(self.text)
        return self._views

    def cut(self, spans: Iterable[Span]) -> None:
        before = self.text
        super().cut(spans)
        if self.text != before:
            self._views = []


class _Message(Draft):
    """A text of a thread, which takes the result of one pass after another."""

    def __init__(self, text: str, named: dict[str, str], shared: dict[str, _Pass]) -> None:
        super().__init__(text)
        # A thread's messages share this: each word of a name found so far, with its marker.
        self.named, self.names_sought = named, 0
        self._shared = shared
        self._read: _Read | None = None
        self.reading = self._pass()

    def _pass(self) -> _Pass:
        """Give the pass over the text as it is now. What a long text's pass reads depends on the earlier ones."""
        if len(self.text) > _LONGEST_SHARED:
            self._read = self._read or (set(), set())
            return _Pass(self.text, self._read)
        if self.text not in self._shared:
            self._shared[self.text] = _Pass(self.text)
        return self._shared[self.text]

    def views(self) -> list[View]:
        return self.reading.views() if self.reading.text == self.text else views(self.text)

    def follow(self) -> None:
        done = self.reading
        self.held, self.changed = done.held, done.changed
        self.named.update(done.named)
        if done.changed:
            self.text = done.text
            self.reasons += done.reasons
            self.recognisers += done.recognisers
            self.reading = self._pass()

    def cut(self, spans: Iterable[Span]) -> None:
        before = self.text
        super().cut(spans)
        if self.text != before:
            self.reading = self._pass()


class Cleaner:
    """Runs the routines that need the directory, the operator's rules or a model."""

    def __init__(
        self,
        language: Language,
        people: Iterable[Person],
        rules: OperatorRules,
        find_names: NameFinder | None,
        usage: Usage | None = None,
    ) -> None:
        self._language = language
        self._directory = Directory(people)
        self._names = NameRules(self._directory, language == "portuguese", usage)
        self._rules = rules
        self._find_names = find_names

    def clean(self, raws: Sequence[str], templates: Container[int] = ()) -> list[Cleaned]:
        """Run every routine on each message, from the source's text to what is worth keeping."""
        with remembering():
            extracted = [extract(raw, self._rules) for raw in raws]
        masked = self.mask([each.text for each in extracted])
        return [
            first.then(second).then(self._trim(second.text, templates))
            for first, second in zip(extracted, masked, strict=True)
        ]

    def mask(self, texts: Sequence[str], threads: Sequence[Hashable] | None = None) -> list[Cleaned]:
        """Mask the personal data in extracted texts. A name found in one goes in all that have the same thread."""
        named: dict[Hashable, dict[str, str]] = defaultdict(dict)
        # Notices, courtesies and signatures repeat, the more so once their names are markers.
        shared: dict[str, _Pass] = {}
        messages = [
            _Message(text, named[thread], shared)
            for text, thread in zip(texts, threads or range(len(texts)), strict=True)
        ]
        unsettled = messages
        for _ in range(MOST_PASSES):
            waiting = dict.fromkeys(each.reading for each in unsettled if not each.reading.is_done)
            for batch in chunked(waiting, _BATCH):
                self._mask_once(batch)
            for message in unsettled:
                message.follow()
            for message in messages:
                if len(message.named) > message.names_sought:
                    message.names_sought = len(message.named)
                    message.attempt(self._mask_repeats)
            if not (unsettled := [message for message in messages if message.changed and not message.held]):
                break
        for message in unsettled:
            message.held = UNSETTLED
        return [message.verdict() for message in messages]

    def _mask_once(self, drafts: list[_Pass]) -> None:
        for draft in drafts:
            draft.is_done = True
            draft.attempt(self._read)
        if self._find_names:
            self._ask_model([draft for draft in drafts if not draft.held], self._find_names)
        for draft in drafts:
            if draft.guesses:
                draft.attempt(self._mask_names)

    def mask_label(self, text: str) -> Cleaned:
        """Mask only unmistakable personal data in a module, version or key, since these serve as filters."""

        def find(page: Page) -> list[Span]:
            found = [*UNMISTAKABLE.find(page), *self._names.full_names(page)]
            return [*self._rules.unless_kept(page, found), *self._rules.removed(page)]

        draft = Draft(text)
        draft.attempt(lambda draft: draft.cut_all(find))
        return draft.verdict()

    def _find_identifiers(self, page: Page) -> list[Span]:
        keyed = (self._directory.with_role(page, span) for span in find_keyed(page))
        return [*find_identifiers(page), *self._directory.find_logins(page), *keyed]

    def _read(self, draft: _Pass) -> None:
        """Mask the identifiers, then weigh the names in what is left."""
        for_identifiers, for_names = draft.read or (set(), set())
        parts = [part for view in draft.views() for part in view.unread(for_identifiers)]
        found = self._unless_kept(draft, find_in(parts, self._find_identifiers))
        draft.cut([*find_in(parts, self._rules.removed), *found] if self._rules.remove else found)
        parts = draft.views()[-1].unread(for_names)
        draft.guesses = {guess: part for part in parts for guess in self._names.candidates(part.page)}

    def _ask_model(self, drafts: list[_Pass], find_names: NameFinder) -> None:
        doubts = [(draft, doubts_among(draft.guesses)) for draft in drafts if draft.guesses]
        passages = list({guess.passage()[0]: None for _, guesses in doubts for guess in guesses})
        try:
            entities = dict(zip(passages, find_names(passages), strict=True))
        except KbError:
            raise  # The model could not be fetched, which must fail the run and not hold a text.
        except Exception:
            entities = {}
        for draft, guesses in doubts:
            if guesses and not entities:
                draft.held = FAILED
            for guess in guesses if entities else ():
                guess.hear(entities[guess.passage()[0]])

    def _mask_names(self, draft: _Pass) -> None:
        found = {
            view.original(span): words
            for guess, view in draft.guesses.items()
            for span, words in self._names.names(guess)
        }
        names = self._unless_kept(draft, found)
        draft.named.update((word, span.marker) for span in names for word in found[span])
        draft.cut(names)
        draft.guesses = {}

    def _mask_repeats(self, message: _Message) -> None:
        found = find_in(message.views()[-1:], lambda page: self._names.repeats(page, message.named))
        message.cut(self._unless_kept(message, found))

    def _unless_kept(self, draft: Draft, spans: Iterable[Span]) -> list[Span]:
        return self._rules.unless_kept(Page(draft.text), list(spans)) if self._rules.keep else list(spans)

    def _trim(self, masked: str, templates: Container[int]) -> Cleaned:
        try:
            return noise.trim(masked, self._language, templates)
        except Exception:
            return FAILED
