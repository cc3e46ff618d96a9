"""Writes a Hugging Face checkpoint of SmolLM2, SmolLM3 or Granite as GGUF, with NumPy alone."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  Teaches NumPy the checkpoint's bfloat16.
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tqdm import tqdm

# By `model_type`, which is also llama.cpp's name of the architecture.
_PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe", "granite": "refact"}
# SmolLM3's own template holds today's date, which would void the stored prompts every night.
_SMOLLM3_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if message.role == 'system' %}"
    "## Metadata\n\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n"
    "{% endif %}{{ message.content }}<|im_end|>{{ '\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant{{ '\\n' }}{% endif %}"
)


def convert(source: Path, target: Path) -> None:
    config, tokenizer, tokenizer_config = (
        json.loads((source / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    own = _SMOLLM3_TEMPLATE if config["model_type"] == "smollm3" else ""
    template = own or tokenizer_config.get("chat_template", "")
    write_model(target, config, tokenizer, template, tensors(source))


def tensors(source: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    for shard in sorted(source.glob("*.safetensors")):
        with safe_open(shard, "np") as checkpoint:
            for key in tqdm(checkpoint.keys(), "Converting", unit=" tensors", mininterval=2):
                yield key, checkpoint.get_tensor(key).astype(np.float32)


def write_model(
    target: Path,
    config: dict[str, Any],
    tokenizer: dict[str, Any],
    template: str,
    weights: Iterable[tuple[str, NDArray[np.float32]]],
    small: bool = False,
) -> None:
    """The weights become Q4_0. Embeddings and a `small` model suffer most, and become Q8_0."""
    writer = gguf.GGUFWriter(target, config["model_type"])
    _add_shape(writer, config)
    _add_tokenizer(writer, config, tokenizer)
    if template:
        writer.add_chat_template(template)
    for key, weight in weights:
        _add_tensor(writer, config, key, weight, small)
    finish(writer)


def finish(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _add_tokenizer(
    writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]
) -> None:
    added = {token["content"]: token for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | {text: token["id"] for text, token in added.items()}
    tokens = sorted(ids, key=ids.get)

    def kind(token: str) -> gguf.TokenType:
        if token not in added:
            return gguf.TokenType.NORMAL
        return gguf.TokenType.CONTROL if added[token]["special"] else gguf.TokenType.USER_DEFINED

    merges = tokenizer["model"]["merges"]  # as texts or, from newer tokenizers, as pairs
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types([kind(token) for token in tokens])
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _add_tensor(
    writer: gguf.GGUFWriter,
    config: dict[str, Any],
    key: str,
    weight: NDArray[np.float32],
    small: bool,
) -> None:
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    name = f"{names.get_name(key.removesuffix('.weight'))}.weight"
    if count := heads.get(key.split(".")[-2]):
        # llama.cpp rotates neighbouring dimensions; the checkpoint pairs the two halves.
        weight = weight.reshape(count, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)
    if weight.ndim == 1:
        writer.add_tensor(name, weight)
    else:
        kinds = gguf.GGMLQuantizationType
        kind = kinds.Q4_0 if name.startswith("blk.") and not small else kinds.Q8_0
        writer.add_tensor(name, gguf.quantize(weight, kind), raw_dtype=kind)
