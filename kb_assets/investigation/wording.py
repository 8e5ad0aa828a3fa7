"""A trail's codes as sentences: English for the command line, Portuguese for the page."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from importlib.resources import files
from typing import Any

from kb_assets.investigation.core.trail import Hypothesis
from kb_assets.investigation.platform.scope import CAUSE
from kb_assets.settings import Language
from kb_assets.sources.refusal import Refusal

_WORDS = tomllib.loads((files("kb_assets.investigation") / "words.toml").read_text(encoding="utf-8"))


class Wording:
    def __init__(self, language: Language) -> None:
        self._is_portuguese = language == "portuguese"

    def say(self, section: str, code: str, facts: Mapping[str, Any] | None = None) -> str:
        values = {name: self._spelled(name, value) for name, value in (facts or {}).items()}
        return str(_WORDS[section][code][self._is_portuguese]).format_map(values)

    def has(self, section: str, code: str) -> bool:
        return code in _WORDS[section]

    def hypothesis(self, hypothesis: Hypothesis) -> str:
        if CAUSE in hypothesis.factors:
            cause, _, detector = hypothesis.factors[CAUSE].partition(":")
            return self.say("platform", cause, {"detector": detector})
        return " + ".join(
            self.say("factor", kind, {"value": value}) for kind, value in hypothesis.factors.items()
        )

    def _spelled(self, name: str, value: Any) -> str:
        if name == "reason" and not self._is_portuguese:
            return str(Refusal(value, "named"))
        if isinstance(value, list):
            return "; ".join(map(str, value))
        if name in ("start", "peak_day", "until", "last") and self._is_portuguese:
            with suppress(ValueError):
                return f"{date.fromisoformat(str(value)):%d/%m/%Y}"
        if isinstance(value, float):
            text = f"{value:.0f}" if value >= 10 else f"{value:.2g}"
            text = ("< 0.001" if value < 0.001 else f"= {text}") if name == "p" else text
            return text.replace(".", ",") if self._is_portuguese else text
        return str(value)
