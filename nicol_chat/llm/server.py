"""llama.cpp's OpenAI-compatible server, inside this process and on loopback."""

import os
from pathlib import Path
from typing import Any

from nicol_chat.llm.client import KEY_VARIABLE
from nicol_chat.llm.port import Slot
from nicol_chat.llm.prefixes import prepared_folder
from nicol_chat.llm.weights import gguf_file
from nicol_core.device import on_device
from nicol_core.errors import NicolError
from nicol_core.settings.conversation import ServerSettings

_SPINS = 300_000  # of a thread that waits for the others, before it sleeps; a few ms
_BATCH = 8  # tokens for each thread: about a second's work


def loopback_params(model: Path, port: int, key: str, threads: int) -> Any:
    """What every server of ours is started with."""
    # Unpinned threads that spin slow it thirtyfold beside one other busy process.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(model)
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], port, [key]
    params.cache_ram_mib = 0
    # Mapped, the file would stay resident beside the weights that are repacked for the CPU.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    params.ui, params.verbosity = False, 1
    for cpu in (params.cpuparams, params.cpuparams_batch):
        cpu.n_threads, cpu.poll = threads or min(8, len(os.sched_getaffinity(0))), 0
    return params


def _pin_threads(params: Any) -> None:
    """Where they take all cores, each gets its own. Two that spin on one would stall each other."""
    cores = os.sched_getaffinity(0)
    for cpu in (params.cpuparams, params.cpuparams_batch):
        if cpu.n_threads == len(cores) and max(cores) < len(cpu.cpumask):
            cpu.cpumask = [core in cores for core in range(len(cpu.cpumask))]
            cpu.mask_valid = cpu.strict_cpu = True


class LocalServer:
    """Serves from construction, which takes as long as loading the model, until `close`."""

    def __init__(self, settings: ServerSettings) -> None:
        key = os.environ.get(KEY_VARIABLE)
        if not key:
            raise NicolError(f"Set {KEY_VARIABLE}: without a key any web page could use the LLM.")
        if settings.threads <= len(os.sched_getaffinity(0)):
            # A token has hundreds of barriers, and sleeping at each costs a third of its time.
            os.environ.setdefault("GOMP_SPINCOUNT", str(_SPINS))
        params = loopback_params(gguf_file(settings.model), settings.port, key, settings.threads)
        _pin_threads(params)
        import xllamacpp

        # Caches of their own, so that no prompt pays for attending to another's length.
        params.n_ctx, params.n_parallel = settings.context * len(Slot), len(Slot)
        params.kv_unified = False
        params.n_cache_reuse = 256  # What a compaction keeps is shifted, and not read again.
        if openings := prepared_folder(Path(params.model.path)):
            params.slot_save_path = f"{openings}/"

        def sees_gpu() -> bool:
            kinds = (device["type"].name for device in xllamacpp.get_device_info())
            return any(kind.endswith("GPU") for kind in kinds)

        def load(device: str) -> xllamacpp.Server:
            # -1 offloads as many layers as fit.
            params.n_gpu_layers, params.no_op_offload = (
                (0, True) if device == "cpu" else (-1, False)
            )
            if device == "cpu":
                # A reading ahead that a turn has cut short ends only with its batch.
                params.n_batch = params.n_ubatch = _BATCH * params.cpuparams.n_threads
                # For the few tokens of a turn, it is slower there.
                params.flash_attn_type = (
                    xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
                )
            return xllamacpp.Server(params)

        try:
            self._server = on_device(settings.device, "llama.cpp", sees_gpu, load)
        except RuntimeError as error:
            raise NicolError(f"llama.cpp could not serve {params.model.path}: {error}") from None

    def close(self) -> None:
        del self._server
