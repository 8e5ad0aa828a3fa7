"""Examples for the judge of names: labelled texts in several guises, and real text that names almost nobody."""

import gzip
import json
import random
import re
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, islice
from pathlib import Path

import wordfreq

from benchmarks.judges.fitting import Example, fit, marked_texts, unmarked
from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.engine.spans import WORD, Page, Span, replace
from kb_assets.cleaning.engine.views import find_in, views
from kb_assets.cleaning.extraction import extract
from kb_assets.cleaning.identifiers.finder import find_identifiers
from kb_assets.cleaning.lang import lexicon, name_words
from kb_assets.cleaning.names.directory import Directory, Person
from kb_assets.cleaning.names.finder import NameRules
from kb_assets.cleaning.names.guess import Guess
from kb_assets.cleaning.names.usage import usage_of
from kb_assets.models import ner
from kb_assets.models.ner import name_finder
from kb_assets.models.word_likeness import likeness

CHANCE = random.Random(0)
_NAME = re.compile("«PESSOA:([^»]*)»")
_NO_NAME = re.compile("«(LUGAR|COISA):([^»]*)»")
_OTHER_DATA = re.compile("«(?!PESSOA|LUGAR|COISA)([A-Z]+):[^»]*»")
_WORDLIKE = sorted(name_words.AMBIGUOUS_GIVEN | name_words.AMBIGUOUS_SURNAMES | name_words.EVERYDAY_SURNAMES)
_FROM_A_LIST = re.compile(
    r"^(?!model|lower=|before|after).*(?:popular|given|surname|bearers|excess|foreign-names|places|brand|base=)"
)
_KNOWN_NAME = lexicon.GIVEN | lexicon.SURNAME


def refit(folder: Path) -> None:
    weighed = [each for each in examples(folder) for _ in range(_cost(each))]
    fit("names", weighed, least=0.515, units=8, decay=0.04, epochs=8, fewest=20)


def _cost(example: Example) -> int:
    """Give how many times an example counts. It costs more to miss a name that a reader would see at once."""
    facts = set(example.evidence) if example.is_right and "namesake=None" in example.evidence else set()
    if "base=first name" in facts and not facts & {"popular"}:
        return 5
    is_announced = not facts.isdisjoint(("before=title", "before further=role", "before further=introducer"))
    return 3 if is_announced else 2 if facts & {"popular", "left has=popular"} else 1


def examples(folder: Path) -> list[Example]:
    written = {True: [*marked_texts("desk*"), *marked_texts("prose*")], False: [*marked_texts("english*")]}
    labelled = [(written[True], True, 3), (written[False], False, 4), (list(_court(folder)), True, 1)]
    judged: list[tuple[Guess, list[bool], str]] = []
    for texts, portuguese, rounds in labelled:
        usage = usage_of([unmarked(text)[0]] for text in texts)
        for text in texts:
            CHANCE.seed(text)
            for guise in _guises(_OTHER_DATA.sub(r"[\1]", text), rounds):
                judged += ((*each, text) for each in _labelled(guise, portuguese, usage))
    for texts, portuguese in _real_texts(folder):
        usage = usage_of([text] for text in texts)
        for text in texts:
            CHANCE.seed(text)
            judged += (
                (*each, text) for each in _labelled(text, portuguese, usage) if not _may_be_a_name(each[0])
            )
    found = [
        Example([*facts], right, text)
        for guess, rights, text in judged
        for facts, right in zip(guess.evidence, rights, strict=True)
    ]
    CHANCE.seed(0)
    asked = [each for each in judged if "english" not in each[0].evidence[0]]
    passages = sorted({guess.passage()[0] for guess, _, _ in asked})
    entities = dict(zip(passages, name_finder("portuguese")(passages), strict=True))
    for guess, rights, text in asked:
        heard = guess.hear(entities[guess.passage()[0]]).evidence
        found += (Example(facts, right, text) for facts, right in zip(heard, rights, strict=True))
        # Real text has many people that no list knows, so the judge must also learn to do without the lists.
        if CHANCE.random() < 0.2:
            unlisted = ([fact for fact in facts if not _FROM_A_LIST.search(fact)] for facts in heard)
            found += (Example(facts, right, text) for facts, right in zip(unlisted, rights, strict=True))
    return found


def _labelled(marked: str, portuguese: bool, usage: dict[str, str]) -> Iterator[tuple[Guess, list[bool]]]:
    """Give each guess in a text, and which of its words are names. A directory and a history are there by chance."""
    text, names = unmarked(marked)
    people = []
    if CHANCE.random() < 0.35:
        # Somebody in a large directory is always called like an ordinary word of the text.
        words = [
            word
            for word in WORD.findall(fold(text))
            if lexicon.is_borne(word) or lexicon.kind_of(word) & lexicon.LISTED
        ]
        people = [text[name.start : name.end] for name in names] + [
            CHANCE.choice(("Ana {}", "{} Prado")).format(word) for word in words[: CHANCE.random() < 0.5]
        ]
    directory = Directory(Person(name, "client") for name in people)
    rules = NameRules(
        directory, portuguese, (lambda word: usage.get(word, "")) if CHANCE.random() < 0.4 else None
    )
    view = views(text)[-1]
    for guess in rules.guesses(Page(view.text)):
        places = (view.original(Span(guess.doc.starts[n], guess.doc.ends[n], "")) for n in guess.run)
        yield guess, [any(name.start < at.end and at.start < name.end for name in names) for at in places]


def _guises(marked: str, rounds: int) -> Iterator[str]:
    """Give a text as written, with other names and in other cases, and as a second reading finds it."""
    yield (written := _NO_NAME.sub(r"\2", marked))
    for _ in range(rounds if "«" in marked else rounds // 2):
        renamed = _NAME.sub(
            lambda name: f"«PESSOA:{_renamed(name[1])}»", _NO_NAME.sub(_another_thing, marked)
        )
        yield _in_another_case(renamed) if CHANCE.random() < 0.3 else renamed
    if _NAME.search(marked):
        yield _NAME.sub(lambda name: "[PESSOA]" if CHANCE.random() < 0.7 else name[0], written)


def _another_thing(thing: re.Match[str]) -> str:
    """Put in a thing's place one that no list has, or one that bears a person's name."""
    luck = CHANCE.random()
    if thing[1] == "COISA":
        return (
            thing[2] if luck < 0.6 else _coined(thing[2].split()[0], CHANCE.choice(_listed("brands"))).title()
        )
    if luck < 0.2:
        return f"{CHANCE.choice(sorted(name_words.NAMESAKES)).title()} {_renamed('Ivo Prado')}"
    place = CHANCE.choice(CHANCE.choice((_listed("places"), _used_like("place")))).replace("_", " ").title()
    return thing[2] if luck < 0.55 else place if luck < 0.85 else _coined(thing[2], place)


def _coined(first: str, second: str) -> str:
    return first[: len(first) // 2 + 1] + second[len(second) // 2 :]


@cache
def _used_like(*kinds: str) -> list[str]:
    """Give common proper names of these kinds that no list has, since real text is full of them."""
    words = (word for word in wordfreq.top_n_list("pt", 80_000) if word.isalpha() and len(word) > 2)
    unlisted = (word for word in words if not lexicon.kind_of(fold(word)) & ~lexicon.RARE)
    wanted = {f"like {kind} {step}" for kind in kinds for step in (3, 4)}
    return [
        word
        for word in unlisted
        if not wanted.isdisjoint(labels := likeness(ner._pipeline(), word))
        and labels[0] in ("capital 2", "capital 3", "capital 4", "capital 5")
        and labels[-1].endswith(kinds)
    ]


@cache
def _listed(name: str) -> list[str]:
    return sorted(lexicon.listed(name))


def _in_another_case(marked: str) -> str:
    if CHANCE.random() < 0.35:
        return marked.upper()
    return re.sub(r"(«PESSOA:|\[[A-Z]+\])|[^«\[]+", lambda piece: piece[1] or fold(piece[0]), marked)


def _renamed(name: str) -> str:
    def other(word: re.Match[str]) -> str:
        if len(word[0]) < 2 or fold(word[0]) in name_words.PARTICLES:
            return word[0]
        is_given = not word.start() and not lexicon.is_surname(fold(word[0]))
        new = _any_name(is_given, is_alone=word[0] == name)
        return new.upper() if word[0].isupper() else new if word[0].islower() else new.title()

    return WORD.sub(other, name)


def _any_name(is_given: bool, is_alone: bool) -> str:
    """Draw a listed name, or one that no list has, made of the halves of two."""
    given, weights, surnames = _names()
    first, second = (
        CHANCE.choices(given, cum_weights=weights, k=2) if is_given else CHANCE.sample(surnames, 2)
    )
    luck = CHANCE.random()
    if luck < 0.05 and not is_alone:
        return CHANCE.choice(_WORDLIKE)
    if 0.72 < luck < 0.85:
        return CHANCE.choice(_used_like("celebrity", "given name" if is_given else "surname"))
    if luck > 0.88 and (is_given or not is_alone):
        return CHANCE.choice(_listed("foreign-names" if is_given else "wordlike-surnames"))
    return _coined(first, second) if luck < (0.15 if is_given else 0.3) else first


@cache
def _names() -> tuple[list[str], list[float], list[str]]:
    given = sorted(lexicon._bearers())
    surnames = _listed("surnames")
    return given, list(accumulate(lexicon.bearers(name) ** 0.75 for name in given)), surnames


def _court(folder: Path) -> Iterator[str]:
    for row in _rows(folder / "cleaning" / "names-training.jsonl"):
        text = row["text"]
        if names := sorted({each["text"] for each in row["remove"]}, key=lambda name: (-len(name), name)):
            text = re.sub(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)", r"«PESSOA:\g<0>»", text)
        # The set has a space on both sides of all punctuation, which nobody types.
        yield re.sub(r" (?=[,.;:)])|(?<=\() ", "", text) if CHANCE.random() < 0.5 else text


def _real_texts(folder: Path) -> Iterator[tuple[list[str], bool]]:
    """Give unlabelled texts with their identifiers masked. Half of the forum is left for measuring."""
    forum = [row["text"] for row in _rows(folder / "cleaning" / "forum.jsonl")]
    faq = [row["description"] for row in _rows(folder / "faq" / "tickets.jsonl")]
    tickets = islice(_rows(folder / "jira" / "tickets.jsonl.gz"), 0, None, 25)
    jira = [
        text for row in tickets for text in (row["title"], *(each["text"][:600] for each in row["messages"]))
    ]
    desk = sorted(
        {each["text"] for row in _rows(folder / "desk" / "tickets.jsonl.gz") for each in row["messages"]}
    )
    for raws, portuguese in (
        (desk[::3], True),
        ([text for text in jira if re.search(r"\w\(|</", text)], True),
        ([text for text in forum if zlib.crc32(text.encode()) % 2], True),
        (faq[::2], True),
        (jira, False),
    ):
        texts = (re.sub("[«»]", '"', extract(raw, OperatorRules()).text) for raw in raws)
        yield [replace(text, find_in(views(text), find_identifiers))[0] for text in texts], portuguese


def _may_be_a_name(guess: Guess) -> bool:
    """Whether a run in unlabelled text looks too much like a name to be taught as none."""
    doc, facts = guess.doc, guess.evidence[0]
    if "namesake=None" not in facts or "in=code" in facts:
        return False
    return not {
        "before=sign-off",
        "before=greeting",
        "before=title",
        "before gap=@ ",
        "before gap=@line",
    }.isdisjoint(facts) or any(
        doc.kinds[n] & (lexicon.POPULAR if doc.written[n].islower() else _KNOWN_NAME)
        or (
            lexicon.is_listed(doc.words[n], "foreign-names")
            and doc.written[n].istitle()
            and lexicon.frequency(doc.words[n]) < 5
        )
        for n in guess.run
    )


def _rows(file: Path) -> Iterator[dict]:
    with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as lines:
        yield from map(json.loads, lines)
