"""An answer in Brazilian Portuguese. The pages' scripts get the same words."""

import tomllib
from pathlib import Path

from kb_assets.search.suggestions import Answer

WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))


def confidence_of(answer: Answer) -> str:
    if answer.hit_rate is None:
        return str(WORDS["uncalibrated"])
    band, rate = WORDS["bands"][answer.confidence], f"{answer.hit_rate:.0%}"
    return str(WORDS["confidence"]).format(band=band, rate=rate, questions=answer.measured_on)


def words_only_notice(code: str) -> str:
    cause = WORDS["causes"].get(code, WORDS["causes"]["other"])
    return str(WORDS["words_only"]).format(cause=cause, code=code)
