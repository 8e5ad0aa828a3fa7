"""Reads a chat server's reply. Servers differ, and any field may be missing or of another type."""

import re
from dataclasses import dataclass
from typing import Any, Self

from kb_assets.outbound.routes import Usage

# Some chat templates write the opening tag themselves, so only the closing one is sure to come.
_END_OF_THOUGHT = re.compile(r"</think(?:ing)?>|\[/THINK\]")


@dataclass(frozen=True)
class Completion:
    answer: str
    thought: str
    is_refusal: bool
    is_cut: bool
    usage: Usage | None
    counts_reasoning: bool
    is_ollama: bool

    @classmethod
    def of(cls, reply: Any) -> Self:
        choices, usage = _at(reply, "choices"), _at(reply, "usage")
        choice = choices[0] if isinstance(choices, list) and choices else None
        message, finish = _at(choice, "message"), _at(choice, "finish_reason")
        thought, answer = _parted(_text(message, "content"))
        read, written = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
        # Some providers bill reasoning that shows only in the total.
        unlisted = max(0, (_count(usage, "total_tokens") or 0) - (read or 0) - (written or 0))
        is_counted = read is not None and written is not None and read + written > 0
        return cls(
            answer,
            thought or _text(message, "reasoning") or _text(message, "reasoning_content"),
            is_refusal=bool(_at(message, "refusal")) or finish == "content_filter",
            is_cut=finish == "length",
            usage=Usage(read or 0, (written or 0) + unlisted) if is_counted else None,
            counts_reasoning=bool(
                (is_counted and unlisted)
                or _count(_at(usage, "completion_tokens_details"), "reasoning_tokens")
            ),
            is_ollama=_at(reply, "system_fingerprint") == "fp_ollama",
        )

    def shows_reasoning(self, cap: int) -> bool:
        """Whether tokens went on something other than the answer. One that only rambles fills its cap with JSON."""
        is_starved = self.is_cut and (not self.answer.startswith("{") or len(self.answer.encode()) < cap)
        return self.counts_reasoning or bool(self.thought.strip()) or is_starved


def _parted(content: str) -> tuple[str, str]:
    """Give the thought and the answer. An answer may itself quote the tag, from a ticket."""
    content = content.lstrip()
    if content.startswith("{"):
        return "", content
    *thought, answer = _END_OF_THOUGHT.split(content, maxsplit=1)
    return "".join(thought), answer.lstrip()


def _at(holder: Any, name: str) -> Any:
    return getattr(holder, name, None)


def _text(holder: Any, name: str) -> str:
    value = _at(holder, name)
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _count(holder: Any, name: str) -> int | None:
    value = _at(holder, name)
    return value if isinstance(value, int) and value >= 0 else None
