"""Routines 1 and 2, which give what may be stored of a source's text: it is normalised, and has no secret."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from kb_assets.cleaning.engine.draft import MAX_CHARACTERS, Draft
from kb_assets.cleaning.engine.memory import remembered
from kb_assets.cleaning.engine.normalise import normalise
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.engine.spans import Page, Span
from kb_assets.cleaning.engine.verdict import Cleaned
from kb_assets.cleaning.engine.views import find_in, views
from kb_assets.cleaning.secrets import dialogue
from kb_assets.cleaning.secrets.clauses import is_telling
from kb_assets.cleaning.secrets.finder import find_secrets
from kb_assets.cleaning.secrets.passwords import find_passwords, find_repeated, unanswered_label

_ANSWER_CHARACTERS = 300
_FEW_SECRETS = 50  # Up to this many, looking for each is quicker than reading a text again.


@remembered
def extract(raw: str, rules: OperatorRules) -> Cleaned:
    return extract_thread([raw], rules)[0]


def extract_thread(
    raws: Sequence[str], rules: OperatorRules, *, attached: Sequence[Cleaned] = ()
) -> list[Cleaned]:
    """Extract texts in order. One may answer a request for a password, or repeat one.

    The `attached` texts are extracted already. They come last, without the secrets that the others gave.
    """
    drafts, earlier, latest = [], "", ""
    for raw in raws:
        draft = _read_alone(raw, rules)
        if raw:
            # A request stays open over one more message, such as "só um minuto".
            if label := latest or earlier:
                draft = _copy_of(draft)
                draft.attempt(partial(_cut_answer, label=label))
            earlier = "" if "[SEGREDO]" in draft.text else latest
            latest = unanswered_label(draft.text) if len(raws) > 1 else ""
        drafts.append(draft)
    drafts += [Draft(each.text) for each in attached]
    known = frozenset().union(*(draft.secrets for draft in drafts))
    for place, draft in enumerate(drafts) if known else ():
        if _may_repeat(draft.text, known):
            drafts[place] = _copy_of(draft)
            drafts[place].attempt(partial(_cut_secrets, rules=rules, known=known))
    verdicts = [draft.verdict() for draft in drafts]
    return verdicts[: len(raws)] + list(map(Cleaned.then, attached, verdicts[len(raws) :]))


def extract_turn(raw: str, rules: OperatorRules, earlier: Sequence[str]) -> tuple[Cleaned, frozenset[str]]:
    """Extract a chat's message that follows the `earlier` ones. Also give the secrets that those may still hold."""
    draft, explained = Draft(raw), set[str]()

    def cut_by_dialogue(draft: Draft) -> None:
        # Both kinds of rule read the same text, or one would leave half of what the other finds.
        spans = list(find_in(views(draft.text, split=False), partial(_secrets, rules=rules)))
        for place, span in dialogue.secrets_in(draft.text, earlier):
            if place == len(earlier):
                spans.append(span)
            else:
                explained.add(earlier[place][span.start : span.end])
        draft.cut(spans)

    draft.attempt(_normalise)
    draft.attempt(cut_by_dialogue)
    if (label := unanswered_label("".join(earlier[-1:]))) and dialogue.could_hold_one(draft.text):
        draft.attempt(partial(_cut_answer, label=label))
    draft.attempt(partial(_cut_secrets, rules=rules))
    known = frozenset(filter(is_telling, draft.secrets)) | explained
    draft.attempt(partial(_cut_secrets, rules=rules, known=known))
    return draft.verdict(), known


def extract_again(text: str, rules: OperatorRules) -> Cleaned:
    """Apply today's secret rules to a text that is already normalised."""
    draft = Draft(text)
    draft.attempt(partial(_cut_secrets, rules=rules))
    return draft.verdict()


def extract_also(extracted: Cleaned, find: Callable[[Page], Iterable[Span]]) -> Cleaned:
    """Mask what one more rule finds in an extracted text."""
    draft = Draft(extracted.text)
    draft.attempt(lambda draft: draft.cut(find(Page(draft.text))))
    return extracted.then(draft.verdict())


@remembered
def _read_alone(raw: str, rules: OperatorRules) -> Draft:
    """Take a text as far as it goes without its thread. Equal texts share the draft, so change only a copy."""
    draft = Draft(raw)
    if raw:
        draft.attempt(_normalise)
        draft.attempt(partial(_cut_secrets, rules=rules))
    return draft


def _copy_of(draft: Draft) -> Draft:
    return replace(
        draft, reasons=[*draft.reasons], recognisers=[*draft.recognisers], secrets={*draft.secrets}
    )


def _normalise(draft: Draft) -> None:
    plain = normalise(draft.text)
    draft.text, draft.reasons = plain.text, list(plain.reasons)


def _cut_secrets(draft: Draft, rules: OperatorRules, known: frozenset[str] = frozenset()) -> None:
    if not known:
        draft.cut_all(partial(_secrets, rules=rules))
    elif _may_repeat(draft.text, known):
        draft.cut_all(lambda page: [*_secrets(page, rules), *find_repeated(page, known)])


def _may_repeat(text: str, known: frozenset[str]) -> bool:
    # A text that is too long must still come to be held.
    return len(known) > _FEW_SECRETS or len(text) > MAX_CHARACTERS or any(map(text.__contains__, known))


def _secrets(page: Page, rules: OperatorRules) -> list[Span]:
    return [*find_secrets(page), *rules.secrets(page)]


def _cut_answer(draft: Draft, label: str) -> None:
    """Read the start of a message as the line after the one that spoke of a password."""
    shift = len(label) + 1
    found = find_in(views(f"{label}\n{draft.text[:_ANSWER_CHARACTERS]}", split=False), find_passwords)
    spans = [(span.start - shift, span.end - shift) for span in found if span.start >= shift]
    draft.cut(
        Span(*span, "SEGREDO", "SEGREDO.next_message") for span in spans if span[1] < _ANSWER_CHARACTERS
    )
