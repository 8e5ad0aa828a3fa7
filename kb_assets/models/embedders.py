"""Names a model for an operator's spec, and opens the embedder of a stored one."""

import hashlib
from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

from kb_assets.db.queries import Connection
from kb_assets.errors import KbError
from kb_assets.models.history import HistoryEmbedder
from kb_assets.models.local import LocalEmbedder
from kb_assets.models.pretrained import IDENTITY, PretrainedEmbedder
from kb_assets.models.protocol import Embedder
from kb_assets.models.remote import RemoteEmbedder
from kb_assets.models.spec import API, HISTORY, MAX_DIMENSIONS, PRETRAINED, Spec
from kb_assets.outbound.gate import Gate
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.outbound.providers import base_address
from kb_assets.settings import Settings

_PROBE = [Passage("relatório")]
_OPENAI = "https://api.openai.com/v1"


class ModelRow(NamedTuple):
    nome: str
    especificacao: str
    destino: str | None
    dimensoes: int
    ativo: bool
    ordenador: dict[str, Any] | None


@dataclass(frozen=True)
class Model:
    name: str
    spec: Spec
    destination: str | None
    dimensions: int

    @classmethod
    def of(cls, row: ModelRow) -> Self:
        return cls(row.nome, Spec.parse(row.especificacao), row.destino, row.dimensoes)


def model_name(spec: Spec, identity: str) -> str:
    """`identity` is a hash of the weights or, where they are someone else's, the API's address."""
    return f"{spec.kind}-{hashlib.sha256(f'{spec} {identity}'.encode()).hexdigest()[:12]}"


def probe(spec: Spec, settings: Settings, gate: Gate) -> Model:
    """Embed one invented word with a ready-made model: it proves the set-up and gives the dimensions."""
    embedder: Embedder
    if spec.kind == API:
        identity = _destination(settings)
        embedder = RemoteEmbedder(gate, spec, identity, spec.dimensions)
    elif spec.kind == PRETRAINED:
        embedder, identity = PretrainedEmbedder(settings.pretrained_dir), IDENTITY
    else:
        embedder = LocalEmbedder(spec.model)
        identity = embedder.digest
    (vector,) = embedder.embed(_PROBE, Purpose.CHECK)
    if vector is None or len(vector) > MAX_DIMENSIONS:
        raise KbError(
            "bad_embedder", f"The model gave no vector of up to {MAX_DIMENSIONS} dimensions. Choose another."
        )
    return Model(model_name(spec, identity), spec, identity if spec.kind == API else None, len(vector))


def open_embedder(model: Model, weights: Connection, gate: Gate) -> Embedder:
    """`weights` reads the history model's rows, in whichever snapshot its caller has opened."""
    if model.spec.kind == HISTORY:
        return HistoryEmbedder(weights, model.name)
    if model.spec.kind == PRETRAINED:
        return PretrainedEmbedder(gate.settings.pretrained_dir)
    if model.destination:
        if has_moved(model, gate.settings):
            # The key is meant for the new address, and the stored vectors for the old one.
            raise KbError(
                "api_moved",
                f"KB_API_URL is not the address that {model.spec} was built with, so nothing was sent. "
                f"Unset it, or run `kb models use {model.spec}` to embed again there.",
            )
        return RemoteEmbedder(gate, model.spec, model.destination, model.dimensions)
    local = LocalEmbedder(model.spec.model)
    if model_name(model.spec, local.digest) != model.name:
        raise KbError(
            "model_changed", f"The weights of {model.spec.model} have changed. Run `kb load --refit`."
        )
    return local


def has_moved(model: Model, settings: Settings) -> bool:
    return bool(model.destination and settings.api_url and _destination(settings) != model.destination)


def _destination(settings: Settings) -> str:
    """Give the API's address. It is recorded, so it must hold no credential."""
    address = base_address(settings.api_url or _OPENAI, "KB_API_URL")
    url = urlsplit(address)
    if url.scheme not in ("http", "https") or not url.hostname or "@" in url.netloc or url.query:
        raise KbError(
            "bad_setting", "KB_API_URL must be a plain http or https address. Put the key in KB_API_KEY."
        )
    return address
