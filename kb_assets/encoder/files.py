"""Fetches the pretrained embedder once, and converts it to 8-bit weights that run without torch."""

import hashlib
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from kb_assets.db.packages import cached, is_cached
from kb_assets.errors import KbError

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
# Vectors outlive the machine that made them, so a folder or a mirror must hold these very files.
_SHA256 = {
    "model.safetensors": "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
    "tokenizer.json": "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78",
}
_NAME = f"{REPOSITORY.partition('/')[2]}-{REVISION[:8]}"
_failures: dict[Path | None, str] = {}
_LAYERS, _HEADS = 6, 12
_FIRST_POSITION = 2  # XLM-RoBERTa counts positions from after its padding token.


def fetch_model(source: Path | None) -> Path:
    """Give the converted model's folder. Its files come from the folder `source`, or else from the hub."""

    def fetch(folder: Path) -> None:
        with TemporaryDirectory(dir=folder.parent) as downloads:
            _convert(source or _download(downloads), folder)

    remedy = f"Check the network, or set KB_PRETRAINED_DIR to a folder with its {' and '.join(_SHA256)}."
    # With no network a try takes half a minute, which a server's questions must not wait for again and again.
    if source in _failures and not is_fetched():
        raise KbError("download_failed", _failures[source])
    try:
        return cached(_NAME, str(source or "the Hugging Face hub"), fetch, remedy)
    except KbError as error:
        _failures[source] = error.message
        raise


def is_fetched() -> bool:
    return is_cached(_NAME)


def _download(folder: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import disable_progress_bars, logging

    disable_progress_bars()
    logging.set_verbosity_error()
    for name in _SHA256:
        hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder)
    return Path(folder)


def _convert(source: Path, folder: Path) -> None:
    from ctranslate2.specs import TransformerEncoderModelSpec
    from safetensors import deserialize
    from tokenizers import Tokenizer

    for name, digest in _SHA256.items():
        with (source / name).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != digest:
                raise KbError("wrong_model", f"{name} is not that of {REPOSITORY} at revision {REVISION}.")
    # A bfloat16 is the upper half of a float32.
    weights = {
        name: (np.frombuffer(each["data"], "<u2").astype("<u4") << 16).view("<f4").reshape(each["shape"])
        for name, each in deserialize((source / "model.safetensors").read_bytes())
    }
    model = TransformerEncoderModelSpec(_encoder(weights))
    vocabulary = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    model.register_vocabulary(sorted(vocabulary, key=vocabulary.__getitem__))
    model.config.layer_norm_epsilon = 1e-12
    model.validate()
    model.optimize(quantization="int8")
    folder.mkdir()
    model.save(str(folder))
    shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")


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
