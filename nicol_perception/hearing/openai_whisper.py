"""Whisper in OpenAI's own PyTorch package, as in the paper."""

import json
import re
import sys
from pathlib import Path

from nicol_core.audio import SPEECH_RATE, Samples
from nicol_core.device import import_torch
from nicol_core.errors import NicolError
from nicol_core.models import DownloadError, brief, checkpoint_files, download, download_url, stored
from nicol_core.paths import user_path
from nicol_perception.hearing.engine import Guess
from nicol_perception.hearing.weights import PUBLISHED, whisper_repository

_TOKENS_PER_SECOND = 8  # twice what fast speech needs; a decoder that loops is cut there
_PROMPT_TOKENS = 112

# From the names in a Hugging Face checkpoint to OpenAI's.
_RENAMED = {
    r"^model\.": "",
    r"\.layers\.": ".blocks.",
    r"\.self_attn": ".attn",
    r"\.encoder_attn": ".cross_attn",
    r"attn_layer_norm": "attn_ln",
    r"final_layer_norm": "mlp_ln",
    r"q_proj": "query",
    r"k_proj": "key",
    r"v_proj": "value",
    r"out_proj": "out",
    r"fc1": "mlp.0",
    r"fc2": "mlp.2",
    r"embed_tokens": "token_embedding",
    r"embed_positions\.weight": "positional_embedding",
    r"^encoder\.layer_norm": "encoder.ln_post",
    r"^decoder\.layer_norm": "decoder.ln",
}


def checkpoint_file(model: str) -> Path:
    """A .pt file, or the checkpoint of a name such as `small.en` or `openai/whisper-small.en`."""
    if model.endswith(".pt"):
        if not user_path(model).is_file():
            raise NicolError(f"There is no Whisper checkpoint {model}.")
        return user_path(model)
    repository = whisper_repository(model)

    def build(target: Path, scratch: Path) -> None:
        import whisper

        if name := next((name for name in PUBLISHED if PUBLISHED[name] == repository), None):
            url = whisper._MODELS[name]  # Its own download has no timeout.
            try:
                return download_url(url, target / "model.pt", sha256=url.split("/")[-2])
            except DownloadError as error:
                print(f"{error}\nConverting {repository} instead.", file=sys.stderr, flush=True)
        download(repository, ["config.json", *checkpoint_files(repository)], scratch)
        return _convert(scratch, target / "model.pt")

    return stored(f"{repository}-pt-1", build) / "model.pt"


def _convert(source: Path, target: Path) -> None:
    import torch
    from safetensors.torch import load_file

    config = json.loads((source / "config.json").read_bytes())
    if config.get("model_type") != "whisper":
        raise NicolError("asr.model is not a Whisper model.")
    dims = {
        "n_mels": config["num_mel_bins"],
        "n_vocab": config["vocab_size"],
        "n_audio_ctx": config["max_source_positions"],
        "n_audio_state": config["d_model"],
        "n_audio_head": config["encoder_attention_heads"],
        "n_audio_layer": config["encoder_layers"],
        "n_text_ctx": config["max_target_positions"],
        "n_text_state": config["d_model"],
        "n_text_head": config["decoder_attention_heads"],
        "n_text_layer": config["decoder_layers"],
    }
    state = {}
    shards = map(load_file, source.glob("*.safetensors"))
    for key, tensor in (each for shard in shards for each in shard.items()):
        if key.startswith("model."):  # The output projection repeats the token embedding.
            for pattern, replacement in _RENAMED.items():
                key = re.sub(pattern, replacement, key)
            state[key] = tensor.half()  # as OpenAI publishes them
    torch.save({"dims": dims, "model_state_dict": state}, target)


class OpenAiWhisper:
    """Always decodes the full window: this encoder takes no other length."""

    def __init__(self, checkpoint: Path, device: str, language: str, translate: bool) -> None:
        import_torch()
        import whisper

        try:
            model = whisper.load_model(str(checkpoint), device="cpu")
        except Exception as error:  # Unpickling can raise anything.
            raise NicolError(f"{checkpoint} is not a Whisper checkpoint: {brief(error)}") from None
        self._model = model.to(device)
        self._tokenizer = whisper.tokenizer.get_tokenizer(
            model.is_multilingual, num_languages=model.num_languages
        )
        if not model.is_multilingual:
            if language not in ("en", "auto"):
                raise NicolError(f"This Whisper model knows only English, not {language!r}.")
            language = "en"
        elif language != "auto" and language not in self._tokenizer.all_language_codes:
            raise NicolError(f"Whisper knows no language {language!r}; use auto, en, de, ...")
        self._language, self._translate, self._half = language, translate, device == "cuda"

    def __call__(self, samples: Samples, window: float, prompt: str) -> Guess:
        import torch
        import whisper

        model, tokenizer = self._model, self._tokenizer
        with torch.inference_mode():
            mel = whisper.log_mel_spectrogram(whisper.pad_or_trim(samples), model.dims.n_mels)
            mel = mel.to(model.device, torch.float16 if self._half else torch.float32)
            encoded = model.embed_audio(mel[None])
            language = self._language
            if language == "auto":
                (chances,) = model.detect_language(encoded)[1]
                language = max(chances, key=chances.get)
            # A name may look like a control token.
            words = tokenizer.encode(f" {prompt}", disallowed_special=()) if prompt else []
            options = whisper.DecodingOptions(
                task="translate" if self._translate and language != "en" else "transcribe",
                language=language,
                sample_len=8 + round(_TOKENS_PER_SECOND * len(samples) / SPEECH_RATE),
                prompt=words[:_PROMPT_TOKENS],
                # Brackets are not suppressed: without them Whisper spells a cough out as words.
                suppress_tokens=list(range(tokenizer.eot + 1, model.dims.n_vocab)),
                without_timestamps=True,
                fp16=self._half,
            )
            (result,) = model.decode(encoded, options)
        return Guess(result.text, result.avg_logprob, result.no_speech_prob)
