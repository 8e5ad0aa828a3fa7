"""Routine 7: which attached file came with which message.

A file's text is a turn of its own at the thread's end, and keeps only its message's time and its place in line.
"""

from collections import defaultdict
from collections.abc import Sequence

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.lang.phrases import by_language
from kb_assets.cleaning.threads.statements import HEAD, subject_words
from kb_assets.cleaning.threads.turn import Turn
from kb_assets.settings import Language
from kb_assets.ticket import ATTACHMENT

_ENCLOSURE = by_language("ENCLOSURES")
_SECONDS_APART = 60  # Some helpdesks time a file by its upload.
_FEWEST_WORDS = 3  # A logo has fewer.


def mentions_a_file(folded: str, language: Language) -> bool:
    return bool(_ENCLOSURE[language].search(folded, 0, HEAD))


def enclosures(opening: Sequence[str], turns: Sequence[Turn], language: Language) -> dict[int, int]:
    """Give, by each message's order, the order of the public file with the most text that came with it."""
    public = [turn for turn in turns if not turn.internal]
    messages = [turn for turn in public if turn.role != ATTACHMENT]
    times = [message.timestamp for message in messages if message.timestamp is not None]
    files: dict[float | None, list[Turn]] = defaultdict(list)
    for file in (turn for turn in public if turn.role == ATTACHMENT):
        if file.timestamp is None:
            files[None].append(file)
        elif near := [(gap, time) for time in times if (gap := abs(time - file.timestamp)) <= _SECONDS_APART]:
            files[min(near)[1]].append(file)

    found = {}
    for time, group in files.items():
        senders = [message for message in messages if message.timestamp == time]
        if time is not None and len(senders) == 1:
            pairs = [(senders[0], file) for file in sorted(group, key=lambda file: len(file.masked))]
        else:
            # Where times do not tell, order does. With a file missing, a customer's could pass for the answer.
            senders = [message for message in senders if mentions_a_file(fold(message.masked), language)]
            own = time is None and any(mentions_a_file(fold(text), language) for text in opening)
            enough = len(group) >= len(senders) + own
            pairs = list(zip(senders[::-1], group[::-1], strict=False)) if enough else []
        for message, file in pairs:
            if not file.held and len(subject_words(fold(file.masked[:HEAD]), language)) >= _FEWEST_WORDS:
                found[message.order] = file.order
    return found
