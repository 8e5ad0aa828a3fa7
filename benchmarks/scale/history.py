"""The history under measure, and the files that are made from it."""

import gzip
import json
import random
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from benchmarks.scale.inside import WARM_UPS
from benchmarks.scale.install import Figures

QUESTIONS, CHANGED = 500, 100
# No history has it. It has letters only, since with digits the cleaner may take it for a password.
NEW_WORD = "mudouqvxzk"


class History:
    def __init__(self, file: Path, folder: Path) -> None:
        self.file, self._folder = file, folder

    def lines(self) -> Iterator[bytes]:
        with (gzip.open if self.file.suffix == ".gz" else open)(self.file, "rb") as file:
            yield from filter(bytes.strip, file)

    @cached_property
    def tickets(self) -> int:
        return sum(1 for _ in self.lines())

    def sample(self, size: int) -> dict[int, Figures]:
        places = set(random.Random(1).sample(range(self.tickets), min(size, self.tickets)))
        return {place: json.loads(line) for place, line in enumerate(self.lines()) if place in places}

    @cached_property
    def tenth(self) -> Path:
        file = self._folder / "tenth.jsonl"
        with file.open("wb") as tenth:
            tenth.writelines(islice(self.lines(), self.tickets // 10))
        return file

    @cached_property
    def questions(self) -> str:
        """The path of a JSON list of descriptions."""
        texts = [(ticket.get("description") or "")[:50_000] for ticket in self.sample(2 * QUESTIONS).values()]
        random.Random(1).shuffle(texts)
        file = self._folder / "questions.json"
        file.write_text(json.dumps(list(filter(str.strip, texts))[: WARM_UPS + QUESTIONS]), encoding="utf-8")
        return str(file)

    @cached_property
    def changed(self) -> Path:
        """The history with a new word in a few tickets, scattered over all ranges."""
        chosen, file = self.sample(CHANGED), self._folder / "changed.jsonl"
        with file.open("wb") as changed:
            for place, line in enumerate(self.lines()):
                if ticket := chosen.get(place):
                    # It goes at the start, since the cleaner cuts what follows a signature.
                    ticket["description"] = f"Aparece {NEW_WORD} na tela. {ticket.get('description') or ''}"
                    line = json.dumps(ticket).encode() + b"\n"
                changed.write(line)
        return file
