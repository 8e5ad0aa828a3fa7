"""A digest of what the routines make of each case of the cleaning tests, and the command that records them.

    python -m kb_assets_tests.cleaning.digests

The cases are read from the tests' own `parametrize` tables, so a case is written once. Every text goes through
every routine, whichever one its test is about. A stand-in takes spaCy's place, so no digest depends on its version.
"""

import hashlib
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, replace
from functools import cache
from importlib import import_module
from pathlib import Path

from kb_assets.cleaning import cleaner
from kb_assets.cleaning.engine.normalise import normalise
from kb_assets.cleaning.engine.operator_rules import parse_rules
from kb_assets.cleaning.extraction import extract
from kb_assets.cleaning.ocr import extract_misread
from kb_assets.cleaning.sensitive.detector import categories
from kb_assets.cleaning.threads.noise import trim, trim_description
from kb_assets.cleaning.threads.shown import to_show
from kb_assets.cleaning.threads.solution import is_usable
from kb_assets.cleaning.threads.templates import fingerprint, is_noise, min_tickets
from kb_assets.cleaning.threads.thread import Turn, read_thread
from kb_assets.cleaning.threads.tiers import tier
from kb_assets_tests.cleaning.masking import PEOPLE, written
from kb_assets_tests.cleaning.recognisers import pattern_recognisers, sensitive_rules

HERE = Path(__file__).parent
PACKAGE = Path(cleaner.__file__).parents[1]
WEIGHTS = sorted([*PACKAGE.glob("cleaning/lang/data/*.json"), *PACKAGE.glob("encoder/*.json")])
COMMAND = "python -m kb_assets_tests.cleaning.digests"
# A test's parameter holds a case if it has one of these names.
CASE_PARAMETERS = {"case", "text", "raw", "read", "pasted", "sample", "turn", "turns"}
LANGUAGES = ("portuguese", "english")
RULES = parse_rules('[[keep]]\nwords = ["Maria Bonita"]\n[[remove]]\nwords = ["Projeto Aurora"]')

Case = str | tuple[Turn, ...]


def confirm_every_doubt(texts):
    """Stand in for spaCy, so that the digests depend on no model's version."""
    return [[(0, len(text), "PER")] for text in texts]


CLEANER = cleaner.Cleaner("portuguese", PEOPLE, RULES, confirm_every_doubt)
WITHOUT_A_MODEL = [cleaner.Cleaner(language, PEOPLE, RULES, None) for language in LANGUAGES]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=astuple).encode()).hexdigest()[:12]


@cache
def cases() -> dict[str, Case]:
    """Gather every case, under the digest of its input. The leak audit changes no text, so it has none."""
    found = {}
    for file in sorted(set(HERE.rglob("test_*.py")) - set(HERE.glob("audit/*"))):
        module = import_module(".".join([__package__, *file.relative_to(HERE).with_suffix("").parts]))
        for test in [value for name, value in vars(module).items() if name.startswith("test_")]:
            found.update((digest(case), case) for case in _cases_of(test))
    return found


def _cases_of(test: Callable) -> Iterator[Case]:
    for names, rows in (mark.args for mark in getattr(test, "pytestmark", ()) if mark.name == "parametrize"):
        for row in rows:
            for name, value in [(names, row)] if isinstance(names, str) else zip(names, row, strict=True):
                if name in CASE_PARAMETERS and isinstance(value, str):
                    yield written(value)
                elif name in CASE_PARAMETERS:
                    turns = [value] if isinstance(value, Turn) else value
                    yield tuple(replace(turn, order=order) for order, turn in enumerate(turns))


def output_of(case: Case) -> list:
    """Give all that the routines say of a case: texts, actions, reasons, categories, roles and signals."""
    if not isinstance(case, str):
        threads = [read_thread(1, None, [], case, language) for language in LANGUAGES]
        return [(thread, tier(thread.signals)) for thread in threads]
    extracted = extract(case, RULES)
    output = [
        extracted,
        CLEANER.clean([case]),
        CLEANER.mask_label(case),
        [each.mask([extracted.text]) for each in WITHOUT_A_MODEL],
        extract_misread(case, RULES),
        fingerprint(case),
        [(to_show(case, None, language), is_usable(case, language)) for language in LANGUAGES],
        read_thread(1, "SUP-40", [case], [Turn(0, None, False, None, case)], "portuguese"),
    ]
    for language in LANGUAGES:
        output += [
            trim(case, language),
            trim_description(case, language),
            [is_noise(case, language, 60, marked) for marked in (0, 60)],
            sorted(categories(case, language)),
        ]
    return output


def rules_digests() -> dict[str, str]:
    return {key: digest(output_of(case)) for key, case in cases().items()} | {
        # A new recogniser may change no known case, and yet it changes the texts that it was written for.
        "number of recognisers": str(len(pattern_recognisers()) + len(sensitive_rules())),
        # A refit may likewise change no known case.
        "fitted weights": digest([file.read_text(encoding="utf-8") for file in WEIGHTS]),
        "tickets that make a template": digest([min_tickets(size) for size in range(0, 200_000, 1000)]),
    }


def normalisation_digests() -> dict[str, str]:
    return {key: digest(normalise(case)) for key, case in cases().items() if isinstance(case, str)}


@dataclass(frozen=True)
class Record:
    """The committed digests that belong to one of the two numbers in `cleaner.py`."""

    name: str
    number: int
    compute: Callable[[], dict[str, str]]
    folder: Path = HERE / "recorded"

    @property
    def file(self) -> Path:
        return self.folder / f"{self.name.lower()}.json"

    def read(self) -> tuple[int, dict[str, str]]:
        stored = json.loads(self.file.read_text(encoding="utf-8"))
        return stored["number"], stored["digests"]

    def objection(self, digests: dict[str, str]) -> str | None:
        """Say why these digests may not stand under today's number, if they may not."""
        number, recorded = self.read()
        if number > self.number:
            return f"{self.name} went down from {number}. It may only rise."
        changed = [key for key, value in digests.items() if recorded.get(key, value) != value]
        if number < self.number or not changed:
            return None
        shown = "".join(f"\n  {cases().get(key, key)!r}" for key in changed[:10])
        return f"The output of {len(changed)} cases changed. Raise {self.name}, then run `{COMMAND}`.{shown}"

    def check(self) -> str | None:
        """Say what the developer must do, or nothing if the record holds."""
        if self.read()[0] < self.number:
            return f"{self.name} was raised. Run `{COMMAND}` to record the digests under the new number."
        return self.objection(self.compute())

    def update(self) -> None:
        """Add new cases and forget deleted ones. A changed digest is written only under a higher number."""
        digests = self.compute()
        if objection := self.objection(digests):
            sys.exit(objection)
        stored = json.dumps({"number": self.number, "digests": dict(sorted(digests.items()))}, indent=0)
        self.file.write_text(f"{stored}\n", encoding="utf-8")
        print(f"{self.name} {self.number}: {len(digests)} digests recorded.")


RULES_RECORD = Record("RULES_NUMBER", cleaner.RULES_NUMBER, rules_digests)
NORMALISATION_RECORD = Record("NORMALISATION_NUMBER", cleaner.NORMALISATION_NUMBER, normalisation_digests)

if __name__ == "__main__":
    NORMALISATION_RECORD.update()
    RULES_RECORD.update()
