"""Checks the sender's messages and the stand-in for Meta against Meta's published schema.

    python -m benchmarks.whatsapp_schema business-messaging-api_v23.0.yaml    # from github.com/facebook/openapi

The schema rejects Meta's own examples, so each kind is counted as published and again with `mend`'s corrections.
The schema does not cover the signature, the error codes, a row with no description or a contact with no phone.
"""

import copy
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator

from kb_assets.conversation.whatsapp.messages import addressed, messages_of
from kb_assets_tests.conversation.whatsapp import meta

Samples = dict[tuple[str, str], list[Any]]  # By what they are, and the name of their schema.
_REPLIES = ["Qual é o impacto?", "Um caso resolvido. " * 300 + "\n\nIsso resolveu?", "😀" * 5000]
_MENUS = [
    [],
    ["Confirmar", "Corrigir", "Cancelar"],
    ["A operação parou", "Atrapalha, mas dá para seguir", "Pode esperar"],
    [f"Módulo {number}" for number in range(13)],
    [f"{'😀 nota fiscal ' * 8}{number}" for number in range(4)],
]


def mend(schemas: dict[str, Any]) -> dict[str, Any]:
    schemas = copy.deepcopy(schemas)
    # Half of each `allOf` forbids the fields that the other half requires.
    for name in ("TextMessage", "InteractiveMessage"):
        del schemas[name]["allOf"][1]["additionalProperties"]
    # What comes in refers to the schemas of what goes out, which have the same names.
    kinds = [f"{kind}Message_1" for kind in ("Audio", "Image", "Video", "Document", "Sticker")]
    kinds += ["TextMessage_2", "InteractiveMessageReply"]
    schemas["IncomingMessage"]["oneOf"] = [_reference(kind) for kind in kinds]
    for kind in kinds:
        schemas[kind]["allOf"][0] = _reference("BaseMessageProperties_1")
    # A click's content is reached only by a discriminator, which a validator ignores.
    contents = [_reference(f"Interactive{kind}ReplyContent") for kind in ("List", "Button")]
    schemas["InteractiveMessageReply"]["allOf"][1]["properties"]["interactive"]["oneOf"] = contents
    return schemas


def _reference(name: str) -> dict[str, str]:
    return {"$ref": f"#/components/schemas/{name}"}


def metas_examples(paths: dict[str, Any]) -> Samples:
    def examples(path: str) -> list[Any]:
        content = paths[path]["post"]["requestBody"]["content"]["application/json"]
        return [each["value"] for each in content["examples"].values()]

    texts = [each for each in examples("/{Version}/{Phone-Number-ID}/messages") if each.get("type") == "text"]
    return {("Meta's own texts", "Message"): texts}


def ours(who: str, suffix: str) -> Samples:
    samples: Samples = defaultdict(list)
    api, path = meta.Meta(), f"/v23.0/{meta.NUMBER}/messages"
    api.deliver(meta.text(who, "Oi"))
    phone, user_id = (who, None) if who.isdigit() else (None, who)
    for reply in _REPLIES:
        for labels in _MENUS:
            for message in messages_of(
                reply, [{"id": f"p.{n}", "label": each} for n, each in enumerate(labels)]
            ):
                samples[f"Messages sent{suffix}", "Message"].append(
                    sent := addressed(message, phone, user_id)
                )
                status, answer, _ = api.answer(path, f"Bearer {meta.TOKEN}", sent)
                assert status == 200
                samples[f"Answers{suffix}", "MessageResponsePayload"].append(answer)
    api.wrote_at.clear()
    for token, message in [
        ("old", sent),
        (meta.TOKEN, sent),
        (meta.TOKEN, {"messaging_product": "whatsapp"}),
    ]:
        samples[f"Refusals{suffix}", "GraphAPIError"].append(api.answer(path, f"Bearer {token}", message)[1])
    media = [meta.media(who, kind) for kind in ("audio", "image", "video", "document", "sticker")]
    statuses = [meta.status(who, "wamid.A", state) for state in ("sent", "delivered", "read")]
    deliveries = {
        "Messages in": [
            meta.text(who, "Oi"),
            meta.button(who, "p.1"),
            meta.row(who, "p.1", "A", "B"),
            *media,
        ],
        "A row with no description": [meta.row(who, "p.1")],
        "Statuses": [*statuses, meta.status(who, "wamid.A", "failed", 131047)],
    }
    for name, values in deliveries.items():
        samples[name + suffix, "WebhookPayload"] = [meta.delivery(each) for each in values]
    return samples


def main() -> None:
    document = yaml.safe_load(Path(sys.argv[1]).read_bytes())
    published = document["components"]["schemas"]
    versions = [published, mend(published)]
    samples = metas_examples(document["paths"]) | ours(meta.PHONE, "") | ours(meta.USER_ID, ", with no phone")
    print("| What | Samples | Valid as published | Valid when mended |\n|---|---|---|---|")
    for (what, name), each in samples.items():
        checks = [
            Draft202012Validator({**_reference(name), "components": {"schemas": one}}) for one in versions
        ]
        print(f"| {what} | {len(each)} |", *(f"{sum(map(check.is_valid, each))} |" for check in checks))


if __name__ == "__main__":
    main()
