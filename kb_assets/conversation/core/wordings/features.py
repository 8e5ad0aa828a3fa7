"""What the judge sees of a message: its words, their letters, and the cues that it holds or denies."""

from itertools import combinations, pairwise

from kb_assets.conversation.core.wordings.language import LANGUAGE

_REACH_OF_A_NEGATION = 3
_LONGEST = 14

Features = dict[str, set[str]]


def cues_of(clauses: list[list[str]]) -> set[str]:
    """Name the cues of a message. One that a negation stands before, or closes its clause, is another cue."""
    found = set()
    for words in clauses:
        line = " ".join(words)
        for name, pattern in LANGUAGE.cue_patterns.items():
            for match in pattern.finditer(line):
                before, after = line[: match.start()].split(), line[match.end() :].split()
                near = {*before[-_REACH_OF_A_NEGATION:], *(after if len(after) == 1 else ())}
                found.add(f"not {name}" if near & LANGUAGE.negation_words else name)
    return found


def features_of(clauses: list[list[str]]) -> Features:
    words = [word for clause in clauses for word in clause]
    plain = ["0" if word.isdigit() else word for word in words]
    sounds = [f" {LANGUAGE.sound(word)} " for word in plain if word not in LANGUAGE.filler_words]
    cues, last = cues_of(clauses), cues_of(clauses[-1:])
    return {
        "words": {*plain, *map(" ".join, pairwise(["^", *plain, "$"]))},
        "letters": {
            each[at : at + n] for each in sounds for n in (3, 4, 5) for at in range(len(each) - n + 1)
        },
        "cues": cues or {"none"},
        "pairs": {*map("+".join, combinations(sorted(cues), 2)), *(f"{each} last" for each in last)},
        "shape": {f"{min(len(sounds), _LONGEST) // 2} words"},
    }
