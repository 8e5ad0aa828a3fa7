"""Fits the judge of passwords on model-labelled texts, varied at random, and on real text that holds none."""

import gzip
import json
import random
import re
import string
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import wordfreq

from benchmarks.judges.fitting import Example, fit, marked_texts, unmarked
from kb_assets.cleaning import lang
from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.normalise import normalise
from kb_assets.cleaning.engine.spans import Page
from kb_assets.cleaning.lang.lexicon import is_given_name, is_verb
from kb_assets.cleaning.lang.password_words import LABELS, ROLES, TRAITS, WEAK_PASSWORDS
from kb_assets.cleaning.secrets.keyed import find_keyed_secrets
from kb_assets.cleaning.secrets.passwords import candidates

_VARIANTS = 21
_FEWEST_TEXTS = 20
_UNANNOUNCED = 1200
_FORUM = 1895  # These come first and count twice, as the only real Portuguese about passwords.
_JIRA_TICKETS = 3500
_SECRET = re.compile("«SEGREDO:([^»]*)»")
_PLAIN_SECRET = re.compile("«SEGREDO:[a-z]{6,}»")
_OWNERS = (
    "do sistema,do portal,do banco de dados,da prefeitura,do e-mail,de acesso,do certificado,da VPN,do Outlook,"
    "do almoxarifado,do Sisloja,da contadora,do aplicativo,do ponto eletrônico,dela,nova,do meu usuário,do ERP"
)
_GREETINGS = ("Bom dia,\n\n", "Olá!\n", "Boa tarde, ", "Oi, ", "Prezados,\n\n")
_CLOSINGS = ("\n\nAtt,\n", "\n\nAbraço,\n", "\nObrigada\n", "\n\nFico à disposição.\n", "\n\nNo aguardo.\n\n")
# Real text is unlabelled, so a line that may well give a password teaches nothing and is left out.
_MAY_GIVE_ONE = re.compile(
    r"(?im)^.*(?:(?:senha|password|passwd|\bpass|pwd|\bpw)\W{0,2}(?:[:=/]| é | is )|credentials|\bpwd?\b).*$"
)


def refit(folder: Path) -> None:
    chance = random.Random(0)
    real = list(_real_texts(folder))
    sentences = [each for text in real[:3000] for each in re.findall(r"[A-Z][^.\n]{15,90}\.", text)]
    examples = [each for text in real + real[:_FORUM] for each in _examples(text, text)]
    own = set(marked_texts("passwords.txt"))
    for marked in marked_texts():
        examples += _lessons(marked, marked in own, sentences, chance)
    for sentence in chance.sample(sentences, _UNANNOUNCED):
        examples += (each for each in _examples(_unannounced(sentence, chance), sentence) if each.is_right)
    examples = _with_general_facts(examples)
    # With some facts hidden, the judge cannot learn a text by one rare word in it.
    thinned = (
        each._replace(evidence=[f for f in each.evidence if chance.random() > 0.15]) for each in examples
    )
    fit("passwords", [*examples, *thinned], least=0.45, decay=0.15, epochs=13)
    _prune()


def _prune() -> None:
    """Drop the facts of hardly any weight. They are half of the file and change almost no verdict."""
    file = Path(lang.__file__).parent / "data" / "judge-passwords.json"
    stored = json.loads(file.read_bytes())
    stored["facts"] = {fact: row for fact, row in stored["facts"].items() if max(map(abs, row)) > 2}
    file.write_text(json.dumps(stored, separators=(",", ":")) + "\n", encoding="utf-8")


def _with_general_facts(examples: list[Example]) -> list[Example]:
    """Keep the facts that many texts show. One may name only a word that our own texts write in lower case."""
    prose = re.sub("«[^»]*»", "", " ".join(marked_texts()))
    ours = {fold(word) for word in re.findall(r"(?<![\w.@])[a-zà-ü]+\b", prose)}
    ours |= {"é", "word", "mixed", "number", *ROLES, *(role for _, role in LABELS)}
    texts = Counter(fact for fact, _ in {(fact, each.text) for each in examples for fact in each.evidence})
    kept = {
        fact
        for fact, count in texts.items()
        if count >= _FEWEST_TEXTS
        and (fact[0] != "~" or ours.issuperset(re.findall(r"\b[a-z]+", fact.partition("=")[2])))
    }
    return [each._replace(evidence=[fact for fact in each.evidence if fact in kept]) for each in examples]


def _lessons(marked: str, is_own: bool, sentences: list[str], chance: random.Random) -> Iterator[Example]:
    yield from _examples(marked, marked)
    # A text is read again once it is masked, and must then lose nothing more.
    yield from _examples(re.sub("«([A-Z]+):[^»]*»", r"[\1]", marked), marked)
    for turn in range(_VARIANTS if is_own or "«SEGREDO" in marked else 0):
        variant = _varied(marked, sentences, chance)
        yield from _examples(variant if turn % 7 else _SECRET.sub("[SEGREDO]", variant), marked)
    # Ordinary words far outnumber those that are passwords, so the place of one is shown more often.
    for _ in range(_VARIANTS if is_own and _PLAIN_SECRET.search(marked) else 0):
        plain = _PLAIN_SECRET.sub(lambda _: f"«SEGREDO:{chance.choice(_words()[-6000:])}»", marked)
        yield from (each for each in _examples(plain, marked) if each.is_right)
    # A text that only talks of passwords is shown as often, or "senha para X" would always give one.
    for _ in range(_VARIANTS if is_own and "«SEGREDO" not in marked else 0):
        yield from _examples(marked, marked)
    for _ in range(3 if is_own else 1):
        yield from (each for each in _examples(_planted(marked, chance), marked) if each.is_right)


def _real_texts(folder: Path) -> Iterator[str]:
    with (folder / "cleaning" / "forum.jsonl").open(encoding="utf-8") as lines:
        raws = [json.loads(line)["text"] for line in lines]
    for name, most in (("faq/tickets.jsonl", None), ("jira/tickets.jsonl.gz", _JIRA_TICKETS * 8)):
        with (gzip.open if most else open)(folder / name, "rt", encoding="utf-8") as lines:
            for ticket in map(json.loads, islice(lines, 0, most, 8 if most else 1)):
                raws += [ticket["description"], *(each["text"] for each in ticket.get("messages", ()))]
    return (_MAY_GIVE_ONE.sub("", normalise(raw[:4000]).text).replace("«", '"') for raw in raws if raw)


def _examples(marked: str, source: str) -> Iterator[Example]:
    text, spans = unmarked(marked)
    page = Page(text)
    secrets = [span[:2] for span in spans if span.marker == "SEGREDO"]
    keyed = {span[:2] for span in find_keyed_secrets(page)}
    for candidate, evidence in candidates(page):
        is_part = any(start <= candidate.start and candidate.end <= end for start, end in secrets)
        # Neither a piece of a secret nor what a key gives away says anything about the judge's own cases.
        if candidate[:2] not in keyed and (candidate[:2] in secrets or not is_part):
            yield Example(evidence, candidate[:2] in secrets, source)


def _varied(marked: str, sentences: list[str], chance: random.Random) -> str:
    text = _SECRET.sub(lambda secret: f"«SEGREDO:{_like(secret[1], chance)}»", marked)
    if chance.random() < 0.3:
        owner = chance.choice(_OWNERS.split(","))
        text = re.sub(r"(?<=[sS]enha)(?=[:?\n]| é | era | foi | para )", f" {owner}", text, count=1)
    if chance.random() < 0.25:
        text = text.replace("?\n", f"?\n{chance.choice(_GREETINGS)}", 1)
    if chance.random() < 0.4:
        text = chance.choice(sentences) + chance.choice(" \n") + text
    if chance.random() < 0.5:
        text += chance.choice(("\n", "\n\n", " " if text[-1] in ".?!" else ". ")) + chance.choice(sentences)
    if chance.random() < 0.25:
        text += chance.choice(_CLOSINGS) + chance.choice(_given_names())
    style = chance.choices((str, fold, str.upper), (8, 2, 1))[0]
    return re.sub("«([a-z]+):", lambda mark: mark[0].upper(), style(text))


def _planted(marked: str, chance: random.Random) -> str:
    """Put a typical password among the words of a text about getting in, since its looks are enough there."""
    gaps = [gap.end() for gap in re.finditer(r"(?<=[a-zé:,]) (?=[a-z]+ )(?![^«]*»)", marked)]
    if not gaps or not re.search("(?i)senha|password|login|acess|entr[ae]", marked):
        return ""
    word, other, at = chance.choice(_words()), chance.choice(_words()), chance.choice(gaps)
    ending = chance.choice(("", "", other, f"@{other}", f"&{other.title()}", "#", "@", "!", "*"))
    stem = chance.choice((word, word.title())) if ending else word.title()
    secret = f"{stem}{ending}{chance.randrange(10, chance.choice((100, 2035)))}"
    return f"{marked[:at]}«SEGREDO:{secret}» {marked[at:]}"


def _unannounced(sentence: str, chance: random.Random) -> str:
    """Put in any sentence one of the passwords that need no label, such as "Mudar@123" or "abc12345"."""
    word, other, sign = chance.choice(_words()), chance.choice(_words()), chance.choice("@@#!*$")
    number = chance.choice((123, 1234, chance.randrange(10, 2035)))
    title = chance.choice((word, word, word[:3], "mudar", "trocar")).title()
    forms = (f"{title}{sign}{number}", f"{word}@{number}", f"{title}{sign}{other}{number}")
    forms += (f"{word.title()}{number}{sign}", f"{word}123", f"{title.lower()}12345")
    pieces = sentence.split()[: chance.choice((0, 2, 20, 20))]
    pieces.insert(chance.randint(0, len(pieces)), f"«SEGREDO:{chance.choice(forms)}»")
    return " ".join(pieces)


def _like(secret: str, chance: random.Random) -> str:
    """Invent a password that could stand in another's place. Where a plain word is one, anything is."""
    if secret.isdecimal() and chance.random() < 0.7:
        return "".join(chance.choices(string.digits, k=len(secret)))
    if re.search("[ /.]|senha", secret.lower()) or secret in WEAK_PASSWORDS or chance.random() < 0.1:
        return secret
    word, other = chance.choice(_words()), chance.choice(_words())
    number = chance.choice(
        (chance.randrange(100), chance.randrange(10_000), chance.randrange(1960, 2035), 123)
    )
    sign = chance.choice("@#!*$_-.&%")
    noise = "".join(chance.choices(string.ascii_letters + string.digits * 3, k=chance.randrange(5, 12)))
    mixed = (
        *(
            f"{word.title()}{number}",
            f"{word}{number}",
            f"{word.title()}{sign}{number}",
            f"{word}{number}{other}",
        ),
        *(f"{word.title()}{number}{chance.choice('!@#*')}", f"{word.title()}{sign}{other}{number}"),
        *(
            f"{noise}7",
            f"{noise[:3]}{sign}{noise[3:]}",
            f"{number}{word}",
            f"{word.title()}{other.title()}{number}",
        ),
        word.translate(str.maketrans("aeio", "4310")),
    )
    mixed += (
        f"{word.title()}-{other.title()}-{number}",
        f"{word}{number}".upper(),
        f"{word}{number}{other[:2]}".upper(),
        f"{noise[:4]}-{noise[4:]}2",
    )
    mixed += (
        f"{word.title().replace('o', '0').replace('i', '1')}{sign}{number}",
        f"{noise[:2]}{number}{number}",
    )
    plain = (
        word,
        word,
        word,
        fold(word),
        word.title(),
        word + other,
        f"{word}de{other}",
        word + other.title(),
        f"{number}{number}",
    )
    return chance.choice(plain if secret.isalpha() and chance.random() < 0.65 else mixed)


@cache
def _given_names() -> list[str]:
    return [
        word.title()
        for word in wordfreq.top_n_list("pt", 40_000)
        if word.isalpha() and is_given_name(fold(word))
    ]


@cache
def _words() -> list[str]:
    common = wordfreq.top_n_list("pt", 40_000)[700:]
    nouns = [word for word in common if word.isalpha() and len(word) > 4 and not is_verb(fold(word))]
    nouns += nouns[:6000]
    # Few people choose a verb's form, but some nouns end as one does.
    return [
        word for at, word in enumerate(nouns) if at % 8 == 0 or not re.search(TRAITS["inflected"], fold(word))
    ]
