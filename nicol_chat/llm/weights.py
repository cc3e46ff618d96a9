"""The GGUF file of the local language model: given, published, or converted with NumPy."""

import json
import sys
from pathlib import Path

from nicol_core.errors import NicolError
from nicol_core.models import DownloadError, download, stored
from nicol_core.paths import user_path

_PUBLISHED = {
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": (
        "HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF",
        "smollm2-1.7b-instruct-q4_k_m.gguf",
    ),
}


def gguf_file(model: str) -> Path:
    """`model` is the path of a GGUF file or the name of a SmolLM2 repository."""
    if model.lower().endswith(".gguf"):
        path = user_path(model).absolute()
        if not path.is_file():
            raise NicolError(f"There is no model file {path}.")
        return path
    if not model.startswith("HuggingFaceTB/SmolLM2-"):
        raise NicolError(
            f"Cannot run the model {model!r} locally: give a .gguf file, a HuggingFaceTB/SmolLM2 "
            "model, or with --llm the server that has it."
        )

    def build(target: Path, scratch: Path) -> None:
        if model in _PUBLISHED:
            repository, name = _PUBLISHED[model]
            try:
                download(repository, [name], scratch)
            except DownloadError:
                print("The ready-made GGUF is not to be had; converting.", file=sys.stderr)
            else:
                (scratch / name).rename(target / "model.gguf")
                return
        files = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
        download(model, files, scratch)
        _convert(scratch, target / "model.gguf")

    return stored(f"{model}-gguf-1", build) / "model.gguf"


def _convert(source: Path, target: Path) -> None:
    """Write a SmolLM2 checkpoint as Q4_0, with its embeddings, which suffer most, as Q8_0."""
    import gguf
    import ml_dtypes  # noqa: F401  Teaches NumPy the checkpoint's bfloat16.
    import numpy as np
    from safetensors import safe_open
    from tqdm import tqdm

    config, tokenizer, tokenizer_config = (
        json.loads((source / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    if template := tokenizer_config.get("chat_template"):
        writer.add_chat_template(template)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(source / "model.safetensors", "np") as checkpoint:
        for key in tqdm(checkpoint.keys(), "Converting", unit=" tensors", mininterval=2):
            weight = checkpoint.get_tensor(key).astype(np.float32)
            name = f"{names.get_name(key.removesuffix('.weight'))}.weight"
            if count := heads.get(key.split(".")[-2]):
                # llama.cpp rotates neighbouring dimensions; the checkpoint pairs the two halves.
                halves = weight.reshape(count, 2, -1, weight.shape[1])
                weight = halves.swapaxes(1, 2).reshape(weight.shape)
            if weight.ndim == 1:
                writer.add_tensor(name, weight)
                continue
            kinds = gguf.GGMLQuantizationType
            kind = kinds.Q4_0 if name.startswith("blk.") else kinds.Q8_0
            writer.add_tensor(name, gguf.quantize(weight, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
