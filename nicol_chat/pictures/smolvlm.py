"""SmolVLM, the local model for pictures: converted once, and served by llama.cpp on loopback."""

import json
import secrets
from pathlib import Path
from typing import Any

from nicol_chat.llm.client import LlmClient
from nicol_chat.llm.port import Llm
from nicol_chat.llm.server import loopback_params
from nicol_chat.pictures.viewer import MOST_TOKENS
from nicol_core.errors import NicolError
from nicol_core.models import download, stored

REPOSITORY = "HuggingFaceTB/SmolVLM-500M-Instruct"

_CONTEXT = 1024  # tokens
_TIMEOUT = 120.0  # s
_TEMPLATE = (
    "<|im_start|>{% for message in messages %}{{ message.role | capitalize }}:"
    "{{ message.content }}<end_of_utterance>{{ '\\n' }}{% endfor %}Assistant:"
)


class SmolVlm:
    def __init__(self) -> None:
        self._server: object = None

    def open(self) -> Llm:
        """It takes a few seconds, and then serves until `close`."""
        folder, key = smolvlm_folder(), secrets.token_urlsafe()
        params = loopback_params(folder / "model.gguf", 0, key, threads=0)
        import xllamacpp

        params.mmproj.path, params.n_ctx, params.n_parallel = str(folder / "eyes.gguf"), _CONTEXT, 1
        params.warmup = False
        try:
            self._server = server = xllamacpp.Server(params)
        except RuntimeError as error:
            raise NicolError(f"llama.cpp could not serve {REPOSITORY}: {error}") from None
        return LlmClient(server.listening_address, "", 0.0, MOST_TOKENS, _TIMEOUT, key=key)

    def close(self) -> None:
        self._server = None


def smolvlm_folder() -> Path:
    return stored(f"{REPOSITORY}-gguf-1", _build)


def _build(target: Path, scratch: Path) -> None:
    from nicol_chat.llm import convert

    download(REPOSITORY, ["config.json", "tokenizer.json", "model.safetensors"], scratch)
    config = json.loads((scratch / "config.json").read_bytes())
    tokenizer = json.loads((scratch / "tokenizer.json").read_bytes())
    ids = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    text = config["text_config"] | {"eos_token_id": ids["<end_of_utterance>"]}
    tensors = dict(convert.tensors(scratch))
    words = ((key.replace("text_model.", ""), t) for key, t in tensors.items() if not _sees(key))
    convert.write_model(target / "model.gguf", text, tokenizer, _TEMPLATE, words, small=True)
    _write_eyes(target / "eyes.gguf", config, {k: t for k, t in tensors.items() if _sees(k)})


def _sees(key: str) -> bool:
    return key.startswith(("model.vision_model.", "model.connector."))


def _write_eyes(path: Path, config: dict[str, Any], tensors: dict[str, Any]) -> None:
    """What llama.cpp calls the multimodal projector: the image encoder and its connector."""
    import gguf

    from nicol_chat.llm.convert import finish

    vision, writer = config["vision_config"], gguf.GGUFWriter(path, "clip")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_image_size(vision["image_size"])
    writer.add_vision_preproc_image_size(vision["image_size"])  # one tile; each takes seconds
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    writer.add_vision_use_gelu(True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, vision["num_hidden_layers"])
    for key, weight in tensors.items():
        name = str(names.get_name(key, try_suffixes=(".weight", ".bias")))
        if weight.ndim == 2 and "embd" not in name:
            kind = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(name, gguf.quantize(weight, kind), raw_dtype=kind)
        else:
            writer.add_tensor(name, weight)
    finish(writer)
