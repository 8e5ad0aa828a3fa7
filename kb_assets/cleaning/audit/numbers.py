"""Detectors that start from a run of digits, however it is punctuated, and ask what it could be."""

import re
from collections.abc import Iterator

from stdnum import luhn
from stdnum.br import cnpj, cpf

from kb_assets.cleaning.audit import vocabulary
from kb_assets.cleaning.audit.passage import Hit, Passage

_RUN = re.compile(r"[0-9](?>(?:[ .\-/()_–]{0,3}+[0-9]){4,})")
_GROUP = re.compile(r"[0-9]+")
_DATE = r"(?:[0-3]?\d[/.-][01]?\d[/.-](?:19|20)?\d\d|(?:19|20)\d\d[/.-][01]\d[/.-][0-3]\d)"
_WHOLE_DATE = re.compile(_DATE)
_HOLDS_DATE = re.compile(rf"(?<![\d./-]){_DATE}(?![\d./-])")
# These are a record's number with its year, as in 123/2019 or 23480.012345/2019-11, and a span of years.
_WITH_YEAR = re.compile(r"/(?:19|20)\d\d(?:-\d\d)?$|(?<![\d)])(?<!\) )(?:19[89]|20[0-3])\d[ .-]+20[0-3]\d$")
_NUMBERED = re.compile(r"[a-zà-ÿ]{4} [nN]\.?[º°] ?\Z")
_PERIOD = re.compile(r" (?:a|ate) \d\d?/")
_VERSION = re.compile(r"\d{1,2}\.\d{1,2}\.")
_MINUTES = re.compile(r"\d:")
_COMPACT_TIME = re.compile(r"20[0-3]\d(?:0[1-9]|1[0-2])[0-3]\d")
# This is a version, an amount or a network address, unless it has the groups of a CPF.
_DOTTED_QUAD = re.compile(r"(?!(?:\d{3}\.){3}\d\d$)\d{1,3}(?:\.\d{1,3}){3}")
_ACCOUNT = re.compile(r"(?!20[0-3]\d-[12])\d{2,9}(?:\.\d{3})?-\d")
_CEP = re.compile(r"\d\d\.?\d{3}-\d{3}")
_CARD = re.compile(r"(?:4\d|5[1-5]|6[035])\d{14}|3[47]\d{13}")
_CNS = re.compile(r"[12]\d{10}00[01]\d|[789]\d{14}")
_AREA_CODE = r"(?:[14689][1-9]|2[12478]|3[1-578]|5[1345]|7[134579])"
# Phones are matched on the run's groups joined by single spaces.
_PHONE = re.compile(rf"(?:55 ?)?0?{_AREA_CODE}(?: (?:9 ?\d|[2-9])\d{{3}} ?| ?9[6-9]\d{{3}} ?)\d{{4}}")
_LOCAL_MOBILE = re.compile(r"9 ?[6-9]\d{3}[ -]\d{4}")
# Brazil's and North America's service numbers belong to organisations.
_TOLL_FREE = re.compile(r"0[3589]00|[34]00[34]\d{4}$|1?8(?:00|33|44|55|66|77|88)\d{7}")
_ALPHANUMERIC_CNPJ = re.compile(r"(?<![\w.])(?a:\w\w\.?\w{3}\.?\w{3}/\w{4}-\d\d)(?!\w)")
_CNPJ_ENDING = re.compile(r"/\w{4}-\d\d")
# Inside a longer run, only a number in its customary groups counts: any other slice would pass by chance.
_CUSTOMARY_GROUPS = ((3, 3, 3, 2), (2, 3, 3, 4, 2), (7, 2, 4, 1, 2, 4), (3, 5, 2, 1), (2, 5, 4), (2, 4, 4))
_LONGEST = 20
_FISCAL_CODE_LENGTHS = (44, 47, 48)  # These are an NF-e key or bar code, a boleto and a utility bill.
_PIS_WEIGHTS = (3, 2, 9, 8, 7, 6, 5, 4, 3, 2)


def find_numbers(passage: Passage, *, brazilian: bool) -> Iterator[Hit]:
    """Find identifying numbers. Outside Brazilian text an unpunctuated one is an id or a time, unless labelled."""
    for run in _RUN.finditer(passage.folded):
        start, end = run.span()
        if len(run[0]) < 6 or _DOTTED_QUAD.fullmatch(run[0]):
            continue
        if detector := _identify(passage, run, brazilian):
            # An area code's opening bracket belongs to the number.
            yield Hit(detector, start - (")" in run[0] and passage.text.endswith("(", 0, start)), end)
        elif "-" in run[0] and len(run[0]) >= 12:
            yield from (hit for hit in _within(run) if _stands_apart(passage.folded, hit))
    for ending in _CNPJ_ENDING.finditer(passage.text):
        match = _ALPHANUMERIC_CNPJ.search(passage.text, max(0, ending.start() - 10), ending.end() + 1)
        if match and cnpj.is_valid(match[0]):
            yield Hit("cnpj", *match.span())


def _identify(passage: Passage, run: re.Match[str], brazilian: bool) -> str | None:
    start, end = run.span()
    label, earlier = passage.labels_before(start)
    if _WHOLE_DATE.fullmatch(run[0]):
        is_nobodys = run[0].endswith("1900") or _PERIOD.match(passage.folded, end)
        return "birth_date" if label in vocabulary.BIRTH_LABELS and not is_nobodys else None
    if label and not _WITH_YEAR.search(run[0]) and (detector := _by_label(run[0], label, earlier)):
        return detector
    if len(run[0]) < 8 or _is_part_of_token(passage.folded, start, end):
        return None
    if label in vocabulary.TECHNICAL_LABELS:
        return _by_form(run[0], bare_counts=False, by_chance=True)
    is_record = label in vocabulary.RECORD_LABELS or _NUMBERED.search(passage.text, max(0, start - 9), start)
    return _by_form(run[0], bare_counts=brazilian, by_chance=bool(is_record) and ")" not in run[0])


def _by_label(run: str, label: str, earlier: str) -> str | None:
    """Name the detector for a labelled number. It needs no valid check digits, since people mistype them."""
    groups = _GROUP.findall(run)
    digits = "".join(groups)
    if len(digits) > _LONGEST or len(set(digits)) == 1 or _HOLDS_DATE.search(run):
        return None
    if label in vocabulary.DOCUMENT_LABELS and len(digits) >= vocabulary.DOCUMENT_LABELS[label]:
        return _checked(digits, tuple(map(len, groups))) or "labelled_number"
    if label in vocabulary.ACCOUNT_LABELS and _ACCOUNT.fullmatch(run):
        return "labelled_number"
    if label in vocabulary.PHONE_LABELS and 8 <= len(digits) <= 13:
        return None if _VERSION.match(run) or _TOLL_FREE.match(digits) else "phone"
    is_remote = 9 <= len(digits) <= 10 and {label, earlier} & vocabulary.REMOTE_ACCESS_LABELS
    return "remote_access_id" if is_remote and ")" not in run else None


def _is_part_of_token(folded: str, start: int, end: int) -> bool:
    """Whether the digits belong to a hash, a path, a time, an amount or another longer thing."""
    before, after = folded[max(0, start - 2) : start].rjust(2), folded[end : end + 2].ljust(2)
    return (
        before[1].isalpha()
        or after[0].isalpha()
        or (before[1] in "/_-.=" and (before[0].isalnum() or before[1] == "/"))
        or (before[1] in ":," and before[0].isdigit())
        or (after[0] in ":," and after[1].isdigit())
        or (after[0] in "/_-" and after[1].isalpha())
    )


def _by_form(run: str, *, bare_counts: bool, by_chance: bool) -> str | None:
    groups = _GROUP.findall(run)
    digits, sizes = "".join(groups), tuple(map(len, groups))
    if len(set(digits)) <= 2 or _HOLDS_DATE.search(run):
        return None
    if len(groups) == 1 and (not bare_counts or _COMPACT_TIME.match(digits)):
        return None
    may_be_checked = bare_counts or sizes in _CUSTOMARY_GROUPS or sizes == (4, 4, 4, 4)
    if may_be_checked and (kind := _checked(digits, sizes)):
        return kind
    if by_chance or _WITH_YEAR.search(run):
        return None
    if _PHONE.fullmatch(" ".join(groups)) and "/" not in run and (bare_counts or "-" in run):
        return "phone"
    if bare_counts and _LOCAL_MOBILE.fullmatch(run):
        return "phone"
    return "cep" if bare_counts and _CEP.fullmatch(run) else None


def _checked(digits: str, sizes: tuple[int, ...]) -> str | None:
    """Name the identifier whose check digits these are. Weak checks also need the right start or grouping."""
    if len(digits) == 11 and cpf.is_valid(digits):
        return "cpf"
    if len(digits) == 14 and cnpj.is_valid(digits):
        return "cnpj"
    if len(digits) == 20 and int(digits[:7] + digits[9:] + digits[7:9]) % 97 == 1:
        return "cnj"
    if sizes == (3, 5, 2, 1) or (sizes == (11,) and digits[0] in "12"):
        weighted = sum(int(digit) * weight for digit, weight in zip(digits, _PIS_WEIGHTS, strict=False))
        return "pis" if -weighted % 11 % 10 == int(digits[-1]) else None
    if _CNS.fullmatch(digits) and sum(int(digit) * (15 - at) for at, digit in enumerate(digits)) % 11 == 0:
        return "cns"
    return "card" if _CARD.fullmatch(digits) and min(sizes) >= 4 and luhn.is_valid(digits) else None


def _within(run: re.Match[str]) -> Iterator[Hit]:
    """Find identifiers that stand next to other numbers, as in a pasted table."""
    groups = list(_GROUP.finditer(run.string, *run.span()))
    sizes = tuple(len(group[0]) for group in groups)
    if sum(sizes) in _FISCAL_CODE_LENGTHS and sizes[0] >= 4 and sizes[1:2] >= (4,):
        return
    for first in range(len(groups)):
        for customary in _CUSTOMARY_GROUPS:
            if sizes[first : first + len(customary)] == customary:
                start, end = groups[first].start(), groups[first + len(customary) - 1].end()
                piece = run.string[start:end]
                if "-" in piece and (detector := _by_form(piece, bare_counts=False, by_chance=False)):
                    yield Hit(detector, start, end)


def _stands_apart(folded: str, hit: Hit) -> bool:
    """Whether a hit is not a slice of a UUID or of a time with its zone, which can have a phone's groups."""
    sides = folded[hit.start - 1 : hit.start] + folded[hit.end : hit.end + 1]
    in_a_time = _MINUTES.fullmatch(folded, max(0, hit.start - 2), hit.start)
    return not in_a_time and not any(side.isalnum() or side == "-" for side in sides)
