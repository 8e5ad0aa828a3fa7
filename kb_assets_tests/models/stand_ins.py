"""How real servers answer, for `fake_chat` and `fake_api`: their rules, status codes and the shapes of their bodies."""

import json

VERDICT = '{"relevant": true}'


def completion(content=VERDICT, finish="stop", usage=(50, 5), top=None, **message):
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    counts = usage and dict(zip(("prompt_tokens", "completion_tokens", "total_tokens"), usage, strict=False))
    return 200, {"choices": [choice], "usage": counts, **(top or {})}


def bad_request(message, **fields):
    return 400, {"error": {"message": message, "type": "invalid_request_error", **fields}}


REFUSED = completion(None, refusal="Não posso ajudar com o boleto.")
FILTERED_ANSWER = completion('{"relevant": tr', "content_filter")
FILTERED_PROMPT = bad_request(
    "The boleto prompt was filtered.",
    param="prompt",
    code="content_filter",
    innererror={"code": "ResponsibleAIPolicyViolation"},
)
FLAGGED_PROMPT = bad_request("The boleto prompt was flagged.", code="invalid_prompt")  # OpenAI's reasoners.


def cap_of(request):
    return request.body.get("max_completion_tokens") or request.body["max_tokens"]


def reasoner(tokens, answer=VERDICT):
    """A model whose hidden reasoning counts against the cap."""

    def reply(request):
        if cap_of(request) <= tokens:
            return completion("", "length", (50, cap_of(request)))
        return completion(answer, usage=(50, tokens + 5))

    return reply


def rambler(request):
    return completion('{"relevant": ' + "\n" * cap_of(request), "length", (50, cap_of(request)))


def openai_reasoner(request):
    """OpenAI's o-series, behind a gateway whose host tells nothing."""
    if "max_tokens" in request.body:
        message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        return bad_request(message, param="max_tokens", code="unsupported_parameter")
    if "temperature" in request.body:
        return bad_request("Unsupported value: 'temperature'.", param="temperature", code="unsupported_value")
    return reasoner(3000)(request)


def frugal_gateway(request):
    """Its tokenizer is so good that its count is doubted, and it refuses a tiny cap."""
    if cap_of(request) < 16:
        return bad_request("Invalid 'max_output_tokens': integer below minimum value.")
    return completion(usage=(len(request.user) // 6, 5))


def mistral(request):
    extra = [name for name in ("store", "max_completion_tokens") if name in request.body]
    faults = [{"type": "extra_forbidden", "loc": ["body", name]} for name in extra]
    return (422, {"detail": faults}) if extra else completion()


def gemini(request):
    if "store" in request.body:
        return 400, [{"error": {"code": 400, "message": 'Unknown name "store": Cannot find field.'}}]
    return completion()


def vllm(context, model):
    def reply(request):
        if len(request.user) // 4 + cap_of(request) > context:
            return bad_request(
                f"'max_tokens' or 'max_completion_tokens' is too large: {cap_of(request)}. "
                f"This model's maximum context length is {context} tokens."
            )
        return model(request)

    return reply


def ollama(context, cut_to=None, answer=VERDICT, thought="", characters_a_token=4, fingerprint="fp_ollama"):
    """It drops the oldest turns but the system's, cuts what is still too long, and counts what is left."""

    def tokens(turns):
        return sum(len(turn["content"]) // characters_a_token + 4 for turn in turns)

    def count(system, *turns):
        while len(turns) > 1 and tokens([system, *turns]) > context:
            turns = turns[1:]
        whole = tokens([system, *turns])
        return whole if whole <= context else cut_to or context

    def reply(request):
        turns, top = request.body["messages"], {"system_fingerprint": fingerprint}
        if request.body["max_tokens"] == 1:
            return completion("{", "length", (count(*turns), 1), top)
        # After a thought, it starts again with the thought as a turn, and reports that second count.
        read = count(*turns, *[{"content": thought}] * bool(thought))
        return completion(answer, usage=(read, 5), top=top, reasoning=thought)

    return reply


def tei(status=422, inputs=32, payload=2_000_000, characters=10_000):
    def objection(request):
        texts = request["input"]
        if len(json.dumps(request)) > payload:
            return 413, "Failed to buffer the request body: length limit exceeded"
        if len(texts) > inputs:
            message = f"batch size {len(texts)} > maximum allowed batch size {inputs}"
        elif max(map(len, texts)) > characters:
            message = "Input validation error: `inputs` must have less than 512 tokens. Given: 900"
        else:
            return None
        return status, {"message": message, "code": status, "type": "Validation"}

    return objection


def vllm_without_matryoshka(request):
    message = 'Model "m" does not support matryoshka representation, changing output dimensions is refused.'
    return bad_request(message) if "dimensions" in request else None
