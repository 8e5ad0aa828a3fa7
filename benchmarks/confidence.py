"""What `kb search` shows for a file of questions, on the base in KB_HOME.

    python benchmarks/confidence.py QUESTIONS.jsonl

A line holds `text` and, optionally, `title`, `before` and `relevant`. Without `relevant`, as for questions
from another field, only the share of "nothing similar" and the number of suggestions mean anything.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

from kb_assets.db.database import Database
from kb_assets.search.question import Question
from kb_assets.search.searcher import open_searcher
from kb_assets.settings import read_settings


def main(file: Path) -> None:
    questions = [json.loads(line) for line in file.read_bytes().splitlines()]
    hits, sizes = defaultdict(list), []
    with open_searcher(Database(read_settings())) as searcher:
        for fields in questions:
            answer = searcher.suggest(Question.model_validate(fields))
            shown = {ticket for case in answer.suggestions for ticket in (case.ticket, *case.duplicates)}
            hits[answer.confidence].append(bool(shown & set(fields.get("relevant", ()))))
            sizes.append(len(answer.suggestions))
    print(
        f"{len(questions)} questions; nothing similar: {sizes.count(0) / len(sizes):.3f}; shown: {mean(sizes):.2f}"
    )
    for band, found in sorted(hits.items()):
        print(f"{band:<13} share {len(found) / len(questions):.3f}  right {mean(found):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
