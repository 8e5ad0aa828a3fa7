"""Codes of the International Classification of Diseases (CID in Portuguese), tenth and eleventh revisions."""

from string import ascii_lowercase

from kb_assets.cleaning.lang.sensitive_rule import SOMEBODY, Rule

# The eleventh revision leaves out I and O, which look like digits.
_LETTERS = "abcdefghjklmnpqrstuvwxyz"
_TENTH = r"[a-z]\d\d(?:[.,-]?\d{1,2})?"
_ELEVENTH = r"[1-9a-hj-np-s][a-hj-np-z]\d[\da-z](?:\.[\da-z]{1,2})?"
# A mail's inline image is "cid:" and an identifier, which goes on where a code would end.
_CODE = rf"(?:{_TENTH}|{_ELEVENTH})(?![\w@]|[.-]\w*(?:@|png|jpg|gif)|-\w{{4}})"
_LABELLED = rf"""
    (?:[ .-]{{0,2}}1[01])? (?: [^.;!?@]{{0,40}}? (?<!\w) | \.[ :]{{0,2}} )? {_CODE}
    | (?:[ .-]{{0,2}}1[01])? [ :=.-]{{0,3}} [a-z][ .-]\d\d(?:\.?\d)?
"""
_SHAPES = " ".join(
    [f"{letter}{digits}" for letter in ascii_lowercase for digits in ("99", "999")]
    + [f"{first}{second}99" for first in "9abcdefghjklmnpqrs" for second in _LETTERS]
)
# "v10.2" is far more often a version than a road accident, and "x86.1" than an assault.
_DOTTED = " ".join(
    [f"{letter}99_9" for letter in ascii_lowercase if letter not in "vx"]
    + [f"9{letter}99_9" for letter in _LETTERS if letter != "x"]
)
# A code counts straight after a name or in its row, since the cleaner may take the label "Cid" itself for a given name.
_AFTER_A_NAME = (
    rf"\[(?:PESSOA|CPF|CNS|PIS)\][ ,:(-]{{1,3}} | {SOMEBODY}[ ]?(?:[;|][^;|]{{0,20}}){{0,3}}[;|][ ]?"
)
_INSIDE_A_NAME = r"\w+[_.#@/\\]"


def _after_any(words: str) -> str:
    return rf"(?:{words})[ :=+-]{{1,3}}(?:\w{{1,2}}[ ])?"


def code_rules(labels: str, medical: str, technical: str) -> tuple[Rule, ...]:
    """Build the rules for a code after its label or a name, or near a `medical` word but after no `technical` one."""
    glued = " ".join(f"{label}{shape}" for label in labels.split() for shape in _SHAPES.split())
    return (
        Rule("health", labels, after=_LABELLED),
        Rule("health", glued),
        Rule(
            "health",
            _SHAPES,
            before=_AFTER_A_NAME,
            near=medical,
            not_before=_after_any(technical),
            not_after=r"[-_@]\w{3,}",
        ),
    )


def dotted_code_rule(technical: str) -> Rule:
    """Build the rule by which a code with its dot counts alone, unless a `technical` word announces it."""
    return Rule(
        "health",
        _DOTTED,
        after=r"(?<=\d\.\d) \d? (?![\w%]|[.,/-]\w)",
        not_before=rf"{_after_any(technical)} (?:\w+[ ])? | {_INSIDE_A_NAME}",
    )
