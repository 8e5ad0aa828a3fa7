"""A JSON schema in the subset that every server's strict mode takes. Azure's is the narrowest."""

import json
from typing import Any, NamedTuple

_KEPT = ("type", "enum", "const", "required", "additionalProperties", "$ref", "title", "description")
_NO_LIMITS = ("default", "examples")


class Strict(NamedTuple):
    schema: dict[str, Any]
    limits: list[str]  # What was taken out, such as `reply: maxLength 200`.


def strict(schema: dict[str, Any]) -> Strict:
    """Require every property, allow no other, and take out each keyword that is not known to be accepted."""
    limits: list[str] = []

    def adapt(node: dict[str, Any], place: str) -> dict[str, Any]:
        kept: dict[str, Any] = {}
        for key, value in node.items():
            if key in ("properties", "$defs"):  # Their keys are names, whatever they look like.
                kept[key] = {name: adapt(each, f"{place}.{name}") for name, each in value.items()}
            elif key == "anyOf":
                kept[key] = [adapt(each, place) for each in value]
            elif key == "items":
                kept[key] = adapt(value, f"{place}[]")
            elif key in _KEPT:
                kept[key] = value
            elif key not in _NO_LIMITS:
                limits.append(f"{place.lstrip('.')}: {key} {json.dumps(value, ensure_ascii=False)}")
        if "properties" in kept:
            kept |= {"required": list(kept["properties"]), "additionalProperties": False}
        return kept

    return Strict(adapt(schema, ""), limits)
