"""What a thread has said so far, so that a quote of it is known however it was wrapped."""

import re
from itertools import pairwise

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.threads.statements import sentences

_WORD = re.compile(r"\[[\w:@.]+\]|https?://\S+|([^\W_]+)")


class Earlier:
    def __init__(self, *texts: str) -> None:
        self.unread = list(texts)  # A text is read only when a quote needs it.
        self.by_agent = False  # This is about the message in hand.
        self._pairs: set[tuple[str, str]] = set()

    def holds(self, text: str) -> bool:
        while self.unread:
            words = _words(self.unread.pop())
            self._pairs.update(pairwise(words), zip(words, words, strict=True))
        words = _words(text)
        return self._pairs.issuperset(pairwise(words * 2 if len(words) == 1 else words))

    def new_in(self, mail: str) -> str:
        return "".join(mail[span] for span in sentences(mail) if not self.holds(mail[span])).strip()

    def new_in_reply(self, mail: str, *, by_desk: bool) -> str:
        """Leave out the helpdesk's template, which is whatever stands around the thread's own sentences."""
        held = [span for span in sentences(mail) if mail[span].count(" ") > 2 and self.holds(mail[span])]
        return self.new_in(mail[held[0].start : held[-1].stop] if held else "" if by_desk else mail)


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(fold(text)) if word]
