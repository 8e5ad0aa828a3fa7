"""An answer in Brazilian Portuguese. The pages' scripts get the same words."""

import tomllib
from pathlib import Path

from kb_assets.search.shown.suggestions import UNCALIBRATED, Answer, Suggestion

WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))


def outcome_of(answer: Answer) -> str:
    """Say how far to trust the suggestions, or why there are none."""
    if answer.needs_detail:
        return f"{WORDS['needs_detail']} {WORDS['detail_wanted']}"
    if not answer.suggestions:
        return str(WORDS["only_articles" if answer.articles else "nothing_similar"])
    if answer.confidence == UNCALIBRATED:
        return str(WORDS["uncalibrated"])
    band = WORDS["bands"][answer.confidence]
    if answer.hit_rate is None:
        return str(WORDS["estimated"]).format(band=band)
    return str(WORDS["confidence"]).format(
        band=band, rate=f"{answer.hit_rate:.0%}", questions=answer.measured_on
    )


def repetition_of(case: Suggestion) -> str:
    """Count the tickets that a suggestion stands for, its own included."""
    return str(WORDS["repeated"]["solved" if case.solution else "unsolved"]).format(
        count=len(case.duplicates) + 1
    )


def words_only_notice(code: str) -> str:
    cause = WORDS["causes"].get(code, WORDS["causes"]["other"])
    return str(WORDS["words_only"]).format(cause=cause, code=code)
