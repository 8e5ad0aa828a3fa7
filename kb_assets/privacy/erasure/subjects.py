"""From what a data-protection officer types to one person: their directory entries, and every spelling to look for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, combinations

from stdnum.br import cpf

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.identifiers.phone_numbers import WHATSAPP_USER, Phone, read_phone
from kb_assets.cleaning.lang.lexicon import POPULAR, frequency, kind_of
from kb_assets.cleaning.lang.name_words import PARTICLES, SHARED_ACCOUNTS
from kb_assets.cleaning.names.directory import Person
from kb_assets.cleaning.names.glued import split_by_case
from kb_assets.cleaning.suppression import (
    COMMON_WORD,
    CPF_DIGITS,
    MOST_TOKENS,
    TOKEN,
    Kind,
    author_spellings,
    phone_spelling,
    sender_spelling,
    spellings_in,
)
from kb_assets.errors import KbError

_MOST_WORDS = 8  # Only so many words of a name are combined.
_SHORTEST_WORD = 4
_SHORTEST_NUMBER = 7
_EMAIL = re.compile(r"[\w%+'=&-]+(?:\.[\w%+'=&-]+)*@(?:[\w-]+\.)+[^\W\d_]{2,}")

Spellings = dict[Kind, set[str]]


@dataclass(frozen=True)
class Subject:
    """The identifiers of one person. Each kind may be given several times."""

    names: tuple[str, ...] = ()
    cpfs: tuple[str, ...] = ()
    emails: tuple[str, ...] = ()
    phones: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        faults = {
            "--name needs letters, and at most 24 words": any(
                not 0 < len(_words(n)) <= MOST_TOKENS for n in self.names
            ),
            "--cpf needs 11 digits, and nothing but their punctuation": any(
                len(_digits(each)) != CPF_DIGITS or re.search(r"[^\W0-9]", each) for each in self.cpfs
            ),
            "--cpf is mistyped: its check digits do not hold": any(
                not cpf.is_valid(digits) or len(set(digits)) == 1 for digits in map(_digits, self.cpfs)
            ),
            "--email needs one whole address": not all(
                _EMAIL.fullmatch(each.strip()) for each in self.emails
            ),
            "--phone needs one number, such as (48) 99555-0142; begin a foreign one with + and its country": (
                not all(read_phone(each) or WHATSAPP_USER.fullmatch(each) for each in self.phones)
            ),
        }
        for fault in filter(faults.get, faults):
            raise KbError("bad_identifier", f"{fault}. Correct it; nothing was recorded.")

    @property
    def kinds(self) -> list[str]:
        given = {"name": self.names, "cpf": self.cpfs, "email": self.emails, "phone": self.phones}
        return [kind for kind, values in given.items() if values]

    @property
    def cpf_digits(self) -> set[str]:
        return set(map(_digits, self.cpfs))

    @property
    def phone_numbers(self) -> list[Phone]:
        return [phone for phone in map(read_phone, self.phones) if phone]

    @property
    def numbers(self) -> Spellings:
        phones = self.phone_numbers
        return {
            Kind.CPF: {f"cpf={digits}" for digits in self.cpf_digits},
            Kind.PHONE: {
                phone_spelling(each.area, each.line) for each in phones if each.area or each.is_foreign
            }
            | {sender_spelling(each) for each in self.phones if WHATSAPP_USER.fullmatch(each)},
            Kind.LINE: {phone_spelling(None, each.line) for each in phones if not each.is_foreign},
        }


def candidates(subject: Subject, directory: Iterable[Person]) -> list[list[Person]]:
    """Find the people who could be the subject, each as their rows. A contact or number settles what a name cannot."""
    numbers = set().union(*subject.numbers.values())
    emails = {fold(email.strip()) for email in subject.emails}

    def by_contact(row: Person) -> bool:
        has_number = numbers and numbers & spellings_in(f"{row.login}; {row.email}")
        return bool(has_number or emails & {fold(row.email or ""), fold(row.login or "")})

    def by_name(row: Person) -> bool:
        theirs, unglued = set(_words(row.name)), set(_words(split_by_case(row.name)))
        typed = (set(_words(name)) for name in subject.names)
        return any(words <= theirs | unglued or (len(theirs) > 1 and theirs <= words) for words in typed)

    people = _as_people(directory)
    contacts, named = ([rows for rows in people if any(map(test, rows))] for test in (by_contact, by_name))
    return [rows for rows in contacts if rows in named] or contacts or named


def spellings(subject: Subject, theirs: list[Person], others: list[Person]) -> Spellings:
    """Give what goes on the list. What the person shares with `others` counts only in their own tickets."""
    found: Spellings = defaultdict(set, subject.numbers)
    shared = {spelling for row in others for spelling in author_spellings(row).values()}
    names = {*subject.names, *(row.name for row in theirs if row.name and "@" not in row.name)}
    typed = [Person(name, "") for name in subject.names if len(_words(name)) > 1]
    typed += [Person("", "", email.strip()) for email in subject.emails]
    for row in (*theirs, *typed):
        found[Kind.AUTHOR] |= set(author_spellings(row).values()) - shared

    def add(kind: Kind, tokens: Iterable[str]) -> None:
        if starts := list(accumulate(tokens)):
            found[Kind.START].update(starts)
            found[kind].add(starts[-1])

    others_words = [set(_words(row.name)) for row in others]
    for name in names:
        words = _words(name)
        for part in _parts(words):
            is_shared = any(set(part) <= other for other in others_words)
            if len(part) == 1:
                is_unusual = len(part[0]) >= _SHORTEST_WORD and frequency(part[0]) < COMMON_WORD
                add(Kind.WORD if is_unusual and not is_shared else Kind.PART, part)
            else:
                is_common = is_shared or all(kind_of(word) & POPULAR for word in part)
                add(Kind.PART if is_common and len(part) < len(words) else Kind.NAME, part)
        if len(words) > 1:
            add(Kind.NAME, TOKEN.findall(fold(name)))

    own = [row for row in theirs if row.email and f"email={fold(row.email)}" not in shared]
    emails = {*subject.emails, *(row.email or "" for row in own), *(r.name for r in theirs if "@" in r.name)}
    for email in emails:
        add(Kind.EMAIL, TOKEN.findall(fold(email)))
    logins = {row.login for row in theirs if row.login and f"login={fold(row.login)}" not in shared}
    for login in {fold(login) for login in logins} | {
        fold(email).strip().partition("@")[0] for email in emails
    }:
        is_slight = len(login) < (_SHORTEST_NUMBER if login.isdecimal() else _SHORTEST_WORD)
        if login not in SHARED_ACCOUNTS and frequency(login) < COMMON_WORD and len(login) > 2:
            is_shared = any(set(TOKEN.findall(login)) <= other for other in others_words)
            add(Kind.PART if is_slight or is_shared else Kind.LOGIN, TOKEN.findall(login))

    if not any(values for kind, values in found.items() if kind not in (Kind.START, Kind.PART)):
        raise KbError("name_too_common", "That one word could be anyone. Give the full name, or a contact.")
    own_words = {word for name in names for word in _words(name)}
    found[Kind.NAMESAKE] = {
        author_spellings(row)["row"]
        for row, other in zip(others, others_words, strict=True)
        if len(other & own_words) > 1
    }
    return {kind: values for kind, values in found.items() if values}


def _parts(words: list[str]) -> Iterator[tuple[str, ...]]:
    """Yield the parts of a name: Ana Lúcia Prado is also Ana Prado, Lúcia Prado, Prado Ana, and each word alone."""
    if len(words) > _MOST_WORDS:
        words = [*words[: _MOST_WORDS - 1], words[-1]]
    for size in range(1, len(words) + 1):
        for part in combinations(words, size):
            yield from (part[cut:] + part[:cut] for cut in range(size))


def _as_people(directory: Iterable[Person]) -> list[list[Person]]:
    """Group the rows that share a login, or an address and a first name. A bare name joins its only bearer."""
    people: list[list[Person]] = []
    by_sign: dict[object, list[Person]] = {}
    by_name: dict[tuple[str, ...], list[list[Person]]] = defaultdict(list)
    for row in sorted(directory, key=lambda row: (not row.login, not row.email, not row.name, repr(row))):
        name, email = tuple(_words(row.name)), fold(row.email or "")
        signs = [sign for sign in (fold(row.login or ""), email and (email, name[:1])) if sign]
        known = [by_sign[sign] for sign in signs if sign in by_sign] if signs else by_name[name]
        rows = known[0] if known and (signs or len(known) == 1) else []
        if not rows:
            people.append(rows)
        rows.append(row)
        for sign in (*signs, *[(email, ())] * bool(email)):
            by_sign.setdefault(sign, rows)
        if not any(rows is other for other in by_name[name]):
            by_name[name].append(rows)
    return people


def _words(name: str) -> list[str]:
    """Cut a name by the list's own `TOKEN`, in any alphabet, so that its hashes match the texts'."""
    surname, _, given = fold(name).partition(",")
    return [
        w for w in TOKEN.findall(f"{given} {surname}") if w.isalpha() and len(w) > 1 and w not in PARTICLES
    ]


def _digits(number: str) -> str:
    return re.sub(r"[^0-9]", "", number)
