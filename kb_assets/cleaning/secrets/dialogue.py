"""Passwords in a chat, where the word "senha" and the password are often messages apart, in either order.

It is stricter than a ticket's rules, since the writer is told of each removal and can say the thing again.
A conversation is read clause by clause. Each may give a secret, announce one, or explain an earlier one.
That takes several messages of context, which the fitted judge of passwords does not have.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, pairwise, takewhile

from kb_assets.cleaning.engine.spans import Span
from kb_assets.cleaning.lang import chat_words as words
from kb_assets.cleaning.lang.lexicon import frequency
from kb_assets.cleaning.secrets.clauses import Clause, Kind, Word, clauses

REACH = 4  # A promised password may come this many messages later, and a mere mention holds for one fewer.
_LONGEST_PHRASE = 6
_COMMON = 4  # On the Zipf scale.
_LONGEST_OWNER = 8  # The words of "senha [de acesso ao portal da prefeitura] é".
_BEFORE_A_VALUE = (words.ASSIGNS | words.POINTS_BACK | words.GIVES) - {"sao"}  # "São Paulo" is a value.
_VALUES = (Kind.PLAIN, Kind.TELLING)


@dataclass
class _Cue:
    """What the talk so far makes of the next clause."""

    messages_left: int = 0
    promised: int = 0  # How many values were announced and have not come.
    needs_digit: bool = False
    awaits_login: bool = False


def secrets_in(text: str, earlier: Sequence[str]) -> list[tuple[int, Span]]:
    """Find the secrets that a message gives or explains. Each comes with its message's place in `[*earlier, text]`."""
    messages = [clauses(each) for each in (*earlier, text)]
    cue, found = _Cue(), []
    said: list[tuple[int, Clause]] = []
    for place, message in enumerate(messages):
        for at, clause in enumerate(message):
            values = list(_stated(clause))
            if cue.messages_left and not values and not (cue.awaits_login or clause.label is not None):
                is_signature = at > 0 and message[at - 1].has(words.COURTESY)
                values = [] if is_signature else list(_answers(clause, cue, is_brief=len(message) <= 2))
            explained = [] if values else list(_explained(clause, said[-REACH:]))
            if place == len(earlier):
                found += [*((place, value) for value in values), *explained]
            cue = _after(cue, clause, is_given=bool(values or explained) or clause.has_marker)
            said.append((place, clause))
        cue.messages_left = max(0, cue.messages_left - 1)
    return [
        (place, Span(value[0].start, value[-1].end, "SEGREDO", "SEGREDO.dialogue"))
        for place, value in found
        if value[0].kind is not Kind.MARKER
    ]


def could_hold_one(text: str) -> bool:
    """Whether any word is neither ordinary talk nor a help desk's own."""
    return any(clause.holds(*_VALUES) for clause in clauses(text))


def says_nothing_else(text: str) -> bool:
    """Whether a cleaned message only gives, announces or points at a password, and so states no problem."""
    said = [word for clause in clauses(text) for word in clause.words]
    rest = [word for word in said if word.kind not in (Kind.MARKER, Kind.LABEL)]
    return len(rest) < len(said) and all(
        word.kind is Kind.FILLER and word.folded not in words.TYPES for word in rest
    )


def without_lone_words(text: str) -> str:
    """Mask each line that is one unusual word, which its writer may yet call a password."""

    def is_lone(line: str) -> bool:
        said = [word for clause in clauses(line) for word in clause.words]
        return len(said) == 1 and said[0].kind in _VALUES

    return "\n".join("[SEGREDO]" if is_lone(line) else line for line in text.split("\n"))


def _after(cue: _Cue, clause: Clause, is_given: bool) -> _Cue:
    if clause.label is not None:
        promised = 0 if is_given or not _announces(clause) else 1 + clause.has(words.LOGIN)
        return _Cue(REACH + bool(promised), promised, clause.needs_digit)
    if is_given:
        return _Cue(REACH, max(0, cue.promised - 1), cue.needs_digit)
    if not cue.messages_left and clause.has(frozenset({"sms"})) and not clause.has(words.NEGATES):
        return _Cue(REACH, needs_digit=True)
    if not cue.promised and not clause.holds(Kind.TALK):
        # The password tends to follow the login, which itself is no secret.
        opening = [word.folded for word in clause.words if word.kind is not Kind.FILLER]
        if opening and opening[0] in words.LOGIN | {"acesso"} and (len(opening) < 3 or clause.has(words.IS)):
            return _Cue(REACH, awaits_login=len(opening) == 1)
        if clause.has(words.NOTES):
            return _Cue(REACH)
    promised = cue.promised if cue.messages_left else 0
    return _Cue(cue.messages_left, promised, cue.needs_digit)


def _announces(clause: Clause) -> bool:
    """Whether a clause with a label promises its value: "a senha é", "segue a senha", or the bare label."""
    if clause.words[-1].folded in words.ASSIGNS | words.LEADS and clause.words[-1].folded != "foi":
        return True
    is_offer = clause.has(words.GIVES) and not clause.has(words.NEGATES)
    lead = clause.words[: clause.label]
    is_topic = any(
        word.kind is Kind.DESK and word.folded not in words.LOGIN for word in lead
    )  # "Troca de senha".
    is_bare = not (clause.holds(Kind.TALK) or (is_topic and not clause.needs_digit))
    return is_offer or is_bare or clause.words[0].folded == "precisa"


def _stated(clause: Clause) -> Iterator[list[Word]]:
    """Find the values that stand in one clause with their label."""
    said = clause.words
    for at in clause.labels:
        value = _after_label(said[:at], said[at + 1 :]) or _before_label(said[:at])
        if value and (not clause.needs_digit or value[0].has_digit):
            yield from _with_alternative(value, said)
    if clause.label is not None and not clause.needs_digit:
        yield from _names_after_is(said[clause.label :])


def _names_after_is(said: list[Word]) -> Iterator[list[Word]]:
    """Read "a senha é só Fernando" and "a dele é Marcos e a minha é Paula", where other words come between."""
    last_is = -_LONGEST_PHRASE
    for at, (before, word) in enumerate(pairwise(said)):
        if before.folded in words.IS and said[at - 1].folded not in words.LOGIN:
            last_is = at
        is_name = word.kind is Kind.TELLING and word.folded.isalpha()
        is_person = before.folded in words.PLACES | words.LEADS | words.LOGIN | {"o", "a", "e", "que"}
        if is_name and at - last_is < _LONGEST_PHRASE and not is_person:
            yield [word]


def _after_label(before: list[Word], rest: list[Word]) -> list[Word]:
    is_typed = any(word.folded in words.TYPES for word in before[-4:])
    for at, word in enumerate(rest[:_LONGEST_OWNER]):
        following = rest[at + 1 :]
        if word.folded in words.ASSIGNS or (is_typed and word.folded in ("para", "pra", "p", "como")):
            is_subject = word.folded in words.IS and not (before and before[-1].folded in words.PLACES)
            return _phrase(following) or (_participle(following) if is_subject else [])
        if word.folded in ("e", "como") and following and following[0].kind in _VALUES:
            return _lone(following)  # This "e" may be an "é" without its accent.
        is_owner = any(each.folded in words.PLACES or each.folded == "que" for each in rest[:at])
        if word.kind in _VALUES and (not is_owner or (word.is_unheard_of and not following)):
            return _lone(rest[at:]) or (
                [word] if is_typed and at == 0 and frequency(word.folded) < _COMMON else []
            )
        if word.kind is Kind.MARKER or word.kind is Kind.LABEL or word.folded in words.NEGATES:
            break
        is_typed |= word.folded in words.TYPES
        if word.kind is Kind.TALK and not is_owner:
            break
    return []


def _before_label(before: list[Word]) -> list[Word]:
    """Read "Fernando é a minha senha" and "usei Fernando como senha"."""
    link = list(takewhile(lambda word: word.kind is Kind.FILLER, reversed(before)))
    if not 0 < len(link) < len(before):
        return []
    *lead, value = before[: -len(link)]
    if value.kind not in _VALUES:
        return []
    if link[-1].folded in ("é", "eh", "era", "is") and not lead:
        return [value]
    is_typed = bool(lead) and (
        lead[-1].folded in words.TYPES or (lead[-1].folded == "e" and value.kind is Kind.TELLING)
    )
    return [value] if is_typed and link[-1].folded in ("como", "de", "na") else []


def _lone(said: list[Word]) -> list[Word]:
    """Take a word that no "é" introduces, if it looks like a password or nothing of the sentence follows it."""
    run = list(takewhile(lambda word: word.kind in _VALUES, said))
    is_last = len(run) == len(said) or said[len(run)].folded in words.ENDS_A_VALUE
    return run if is_last or said[0].kind is Kind.TELLING else []


def _participle(said: list[Word]) -> list[Word]:
    value = list(takewhile(lambda word: word.folded not in words.ENDS_A_VALUE, said))
    return value if len(value) == 1 and value[0].is_odd_participle else []


def _phrase(said: list[Word]) -> list[Word]:
    """Take what is plainly given as a password, unless it only says something about one."""
    said = list(dropwhile(lambda word: word.folded in _BEFORE_A_VALUE, said))
    if (colon := next((at for at, word in enumerate(said[:3]) if word.folded == ":"), None)) is not None:
        said = said[colon + 1 :]
    whole = list(takewhile(lambda word: word.folded not in words.ENDS_A_VALUE, said))
    if [word.folded for word in said[len(whole) : -1]] == ["e"] and said[-1].kind in _VALUES:
        whole = said  # "Sol e mar".
    kinds = {word.kind for word in whole}
    if len(whole) == 1 and kinds == {Kind.DESK}:
        return whole
    is_prose = kinds & {Kind.TALK, Kind.LABEL, Kind.MARKER} or len(whole) > _LONGEST_PHRASE
    if not is_prose and kinds & set(_VALUES):
        # "É no módulo fiscal" and "é do Fernando" say where and whose.
        is_about = whole[0].folded in words.PLACES or (Kind.DESK in kinds and whole[0].kind is Kind.FILLER)
        return [] if is_about else whole
    return _lone(said) if said and said[0].kind in _VALUES else []


def _answers(clause: Clause, cue: _Cue, is_brief: bool) -> Iterator[list[Word]]:
    """Find the values in a clause that has no label, and follows one."""
    said = clause.words
    lead = list(takewhile(lambda word: word.kind is Kind.FILLER, said))
    rest = said[len(lead) :]
    is_led = bool(lead) and lead[-1].folded in words.ASSIGNS | words.TYPES | {"com"}
    if cue.promised and (value := _phrase(said) or (_phrase(rest) if is_led else []) or _participle(said)):
        values = [value]
    elif [word.folded for word in said[:2]] in (["a", "do"], ["a", "da"]):
        values = list(filter(None, [_after_label([], said[1:])]))  # "A do portal é" leaves the label out.
    elif rest and rest[0].kind in _VALUES and not (lead and lead[-1].folded in words.PLACES):
        value = _lone(rest)
        is_whole = is_led or len(value) == len(rest) or rest[len(value)].folded in words.ENDS_A_VALUE
        is_likely = rest[0].kind is Kind.TELLING or (
            (is_led or is_brief) and len(value) == 1 and not clause.is_question
        )
        values = [value] if value and is_whole and is_likely else []
    else:
        values = []
    for value in values:
        if not cue.needs_digit or value[0].has_digit:
            yield from _with_alternative(value, said)


def _with_alternative(value: list[Word], said: list[Word]) -> Iterator[list[Word]]:
    yield value
    others = [word for word in said if word.start > value[-1].end]
    if len(others) > 1 and others[0].folded == "ou" and others[1].kind in _VALUES:
        yield [others[1]]


def _explained(clause: Clause, said: list[tuple[int, Clause]]) -> Iterator[tuple[int, list[Word]]]:
    """Find the earlier values that a clause such as "essa é a minha senha" speaks of."""
    if clause.label is None or clause.has_marker:
        return
    before = {word.folded for word in clause.words[: clause.label]}
    points = clause.has(words.POINTS_BACK)
    is_said_of_it = bool(before & words.ASSIGNS)
    is_plain = not clause.holds(Kind.TALK) and not clause.is_question
    is_regret = bool(before & words.SENT_BEFORE) or clause.has(words.BY_MISTAKE)
    is_explicit = is_regret or (is_said_of_it and bool(before & words.POINTS_BACK)) or (is_plain and points)
    is_hinted = is_plain and (is_said_of_it or (bool(before) and before <= {"minha", "meu", "a", "o"}))
    if before & words.NEGATES or not (is_explicit or is_hinted):
        return
    cue = _Cue(promised=is_explicit or (is_said_of_it and "minha" in before), needs_digit=clause.needs_digit)
    wanted = 1 + clause.has(words.LOGIN)
    for place, earlier in reversed(said):
        if earlier.has_marker or earlier.label is not None:
            if earlier.label is None:
                yield place, [word for word in earlier.words if word.kind is Kind.MARKER]
            return
        for value in _answers(earlier, cue, is_brief=True):
            yield place, value
            wanted -= 1
        if wanted <= 0 or len(earlier.words) > _LONGEST_PHRASE:
            return
