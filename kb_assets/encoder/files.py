"""Fetches the pretrained embedder once, and converts it to 8-bit weights that run without torch."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np

from kb_assets.db.packages import cached, files_of, is_cached, items_of
from kb_assets.db.supply.manifest import Item, Part
from kb_assets.errors import KbError

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
PIECES = "sentencepiece.bpe.model"  # Its twin, tokenizer.json, takes five times the memory and the time.
# Vectors outlive the machine that made them, so a folder or a mirror must hold these very files.
_FILES = {
    name: Item(
        path=f"hub/{REPOSITORY}/resolve/{REVISION}/{name}",
        name=REPOSITORY,
        version=REVISION,
        licence="Apache-2.0",
        size=size,
        sha256=sha256,
    )
    for name, size, sha256 in (
        (
            "model.safetensors",
            214_000_232,
            "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
        ),
        (PIECES, 5_069_051, "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"),
    )
}
_NAME = f"{REPOSITORY.partition('/')[2]}-{REVISION[:8]}-int8"
PART = Part(_NAME, lambda _: list(_FILES.values()))
_failures: dict[Path | None, str] = {}
_LAYERS, _HEADS = 6, 12
_FIRST_POSITION = 2  # XLM-RoBERTa counts positions from after its padding token.


def fetch_model(source: Path | None) -> Path:
    """Give the converted model's folder. Its files come from the folder `source`, if one is given."""

    def make(folder: Path, scratch: Path) -> None:
        _convert(source or files_of(items_of(PART), scratch)[0].parent, folder)

    # A try can take seconds to fail, which a server's questions must not wait for again and again.
    if source in _failures and not is_fetched():
        raise KbError("download_failed", _failures[source])
    try:
        return cached(_NAME, make)
    except KbError as error:
        _failures[source] = error.message
        raise


def is_fetched() -> bool:
    return is_cached(_NAME)


def _convert(source: Path, folder: Path) -> None:
    from ctranslate2.specs import TransformerEncoderModelSpec
    from safetensors import deserialize
    from sentencepiece import SentencePieceProcessor

    for name, item in _FILES.items():
        if not item.is_at(source / name):
            raise KbError(
                "wrong_model",
                f"{source / name} is missing, or is not that of {REPOSITORY} at revision {REVISION}. "
                f"Set KB_PRETRAINED_DIR to a folder with its {' and '.join(_FILES)}, or unset it.",
            )
    # A bfloat16 is the upper half of a float32.
    weights = {
        name: (np.frombuffer(each["data"], "<u2").astype("<u4") << 16).view("<f4").reshape(each["shape"])
        for name, each in deserialize((source / "model.safetensors").read_bytes())
    }
    model = TransformerEncoderModelSpec(_encoder(weights))
    pieces = SentencePieceProcessor(str(source / PIECES))
    # XLM-RoBERTa has four special tokens in place of SentencePiece's three, and one more at the end.
    ordinary = map(pieces.id_to_piece, range(3, len(pieces)))
    model.register_vocabulary(["<s>", "<pad>", "</s>", "<unk>", *ordinary, "<mask>"])
    model.config.layer_norm_epsilon = 1e-12
    model.validate()
    model.optimize(quantization="int8")
    folder.mkdir()
    model.save(str(folder))
    shutil.copyfile(source / PIECES, folder / PIECES)


def _encoder(weights: dict[str, Any]) -> Any:
    from ctranslate2.specs import Activation, TransformerEncoderSpec

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    encoder = TransformerEncoderSpec(
        _LAYERS, _HEADS, pre_norm=False, activation=Activation.GELU, layernorm_embedding=True
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # Every token is of the first type, so that type's row can go with the positions.
    encoder.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"][_FIRST_POSITION:]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name = f"encoder.layer.{number}"
        heads = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        linear(layer.self_attention.linear[0], *heads)
        linear(layer.self_attention.linear[1], f"{name}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")
    return encoder
