"""Whisper from Hugging Face, converted to CTranslate2 int8 without PyTorch."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from nicol_core.errors import NicolError
from nicol_core.models import checkpoint_files, download, stored

_SIZES = [size + only for size in ("tiny", "base", "small", "medium") for only in ("", ".en")]
# From OpenAI's names to their repositories.
PUBLISHED = {
    **{name: f"openai/whisper-{name}" for name in (*_SIZES, "large-v2", "large-v3")},
    "large-v1": "openai/whisper-large",
    "large": "openai/whisper-large-v3",
    "large-v3-turbo": "openai/whisper-large-v3-turbo",
    "turbo": "openai/whisper-large-v3-turbo",
}


def whisper_repository(model: str) -> str:
    """`small.en` is short for `openai/whisper-small.en`."""
    if model.endswith(".pt"):
        raise NicolError("A .pt checkpoint needs asr.backend: openai-whisper.")
    if model not in PUBLISHED and not re.fullmatch(r"\w[\w.-]*/[\w.-]+", model):
        choices = ", ".join(PUBLISHED)
        raise NicolError(f"There is no Whisper model {model!r}; use a repository, or {choices}.")
    return PUBLISHED.get(model, model)


def whisper_folder(model: str) -> Path:
    """The converted model of a name such as `base` or `openai/whisper-base`."""
    repository = whisper_repository(model)

    def build(target: Path, scratch: Path) -> None:
        files = ["config.json", "generation_config.json", *checkpoint_files(repository)]
        kept = ["tokenizer.json", "preprocessor_config.json"]
        download(repository, files + kept, scratch)
        _convert(scratch, target)
        for name in kept:
            shutil.copy(scratch / name, target)

    return stored(f"{repository}-ct2-1", build)


def _tensors(shard: Path) -> Iterator[tuple[str, Any]]:
    import ml_dtypes  # noqa: F401  Teaches NumPy bfloat16.
    from safetensors import safe_open

    with safe_open(shard, "np") as checkpoint:
        names = checkpoint.keys()
        yield from ((name, checkpoint.get_tensor(name)) for name in names)


def _convert(source: Path, target: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from tokenizers import Tokenizer

    config = json.loads((source / "config.json").read_bytes())
    if config.get("model_type") != "whisper":
        raise NicolError("asr.model is not a Whisper model.")
    generation = json.loads((source / "generation_config.json").read_bytes())
    weights = {
        key.removeprefix("model."): value.astype(np.float32)
        for shard in source.glob("*.safetensors")
        for key, value in _tensors(shard)
    }

    def linear(spec: Any, *names: str) -> None:
        """Several names are fused into one layer. Key projections have no bias."""
        parts = [weights[f"{name}.weight"] for name in names]
        spec.weight = np.concatenate(parts)
        spec.bias = np.concatenate(
            [
                weights.get(f"{name}.bias", np.zeros(len(part), np.float32))
                for name, part in zip(names, parts, strict=True)
            ]
        )

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(spec: Any, name: str, fused: list[str]) -> None:
        for layer, projections in zip(spec.linear, fused, strict=False):
            linear(layer, *(f"{name}.{letter}_proj" for letter in projections))
        linear(spec.linear[-1], f"{name}.out_proj")
        norm(spec.layer_norm, f"{name}_layer_norm")

    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(stack.layer):
            name = f"{side}.layers.{index}"
            attention(layer.self_attention, f"{name}.self_attn", ["qkv"])
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", ["q", "kv"])
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    # Older tokenizer files leave out the timestamps, one for every 20 ms.
    tokens += [f"<|{step / 50:.2f}|>" for step in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens)
    spec.config.suppress_ids = generation.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens") or []
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
