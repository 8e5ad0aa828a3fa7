"""What a model's server objects to in a request. Its words may quote the text, so only these codes are kept."""

import re
from enum import Enum

from kb_assets.errors import KbError

STATUSES = (400, 413, 422)  # These are about the request itself, so no wait will change the answer.
_LONGEST_BODY = 20_000
_BATCH_LIMIT = re.compile(r"maximum allowed batch size ([1-9]\d{0,5})\b")  # TEI's words.


class About(Enum):
    """Each value is how servers word it."""

    CONTENT = (
        r'"code":\s*"(?:content_filter|content_policy_violation|invalid_prompt|ResponsibleAIPolicyViolation)"'
    )
    CONTEXT = r"context[ _](?:length|size|window)|max_new_tokens"
    CAP_SIZE = r"tokens\W* (?:is too large|must be less)"
    CAP_NAME = r"\bmax_completion_tokens\b"
    STORE = r"\bstore\b"
    TEMPERATURE = r"\btemperature\b"
    DIMENSIONS = r"\bdimensions\b"


class Rejected(KbError):
    """The server turned a request down as it was written, so another wording of it may pass."""

    def __init__(self, code: str, message: str, status: int, body: str) -> None:
        super().__init__(code, message)
        self.status = status
        self.about = {each for each in About if re.search(each.value, body[:_LONGEST_BODY])}
        limit = _BATCH_LIMIT.search(body[:_LONGEST_BODY])
        self.batch_limit = int(limit[1]) if limit else None
