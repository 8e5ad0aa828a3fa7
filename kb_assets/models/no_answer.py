"""The ways in which a chat model that was reached gives nothing to use, and the remedy for each."""

from kb_assets.errors import KbError
from kb_assets.outbound.routes import Usage

BAD_OUTPUT, DECLINED = "chat_bad_output", "chat_declined"
ANSWER_CUT, PROMPT_TOO_LONG = "chat_answer_cut", "chat_prompt_too_long"
# These tell of a setting and not of the text, so they are never kept as the model's last word on it.
OUT_OF_ROOM = (ANSWER_CUT, PROMPT_TOO_LONG)
EXPLANATIONS = {
    BAD_OUTPUT: "The model's answer does not fit the schema. Its server must support JSON schema output.",
    DECLINED: "The model, or its provider's content filter, refused the text. "
    "If that is frequent, review the filter or choose another model.",
    ANSWER_CUT: "The model's answer was cut at its token limit. If the model reasons, raise "
    "KB_CHAT_REASONING_TOKENS and the server's context size; if it rambles, choose another.",
    PROMPT_TOO_LONG: "The text and its answer do not fit the model's context. Raise the server's context size: "
    "for Ollama, start it with OLLAMA_CONTEXT_LENGTH=16384 or more.",
}


class NoAnswer(KbError):
    """`tokens` and `dollars` are what it cost all the same."""

    def __init__(self, code: str, route: str, tokens: Usage, dollars: float) -> None:
        super().__init__(code, f"The {route} route has no answer. {EXPLANATIONS[code]}")
        self.tokens = tokens
        self.dollars = dollars
