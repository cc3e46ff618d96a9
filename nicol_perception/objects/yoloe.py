"""YOLOE, the successor of YOLO-World in ultralytics: each anchor has a box and an embedding.

YOLO-World itself mixes the vocabulary into its embeddings, so a change of vocabulary would spoil
what has been taught.
"""

import hashlib
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nicol_core.device import on_device, torch_sees_gpu
from nicol_core.errors import NicolError
from nicol_core.models import brief
from nicol_core.paths import user_path
from nicol_perception.objects.boxes import overlap
from nicol_perception.objects.proposals import Floats, ObjectModel, Proposals, unit
from nicol_perception.yolo import checkpoint, import_ultralytics, published

_DEFAULT = "yoloe-11s-seg"
_ENCODERS = {"mobileclip:blt": "mobileclip_blt.ts", "mobileclip2:b": "mobileclip2_b.ts"}
_SIZE = 640  # px along the longer side
_MOST = 300
_SAME = 0.7  # the overlap from which a box repeats a better one, as in ultralytics
_ANYTHING = ("object", "toy", "tool", "food", "container")  # Keeps what no name describes.
_MOST_NAMES = 2000


def fetch(model: str) -> None:
    file = _weights(model)
    if user_path(model).is_file():
        _read(file)
    else:  # The name tells the text encoder, which spares the caller PyTorch.
        published(_ENCODERS["mobileclip2:b" if "26" in file.name else "mobileclip:blt"])


def load(model: str, device: str) -> ObjectModel:
    file = _weights(model)
    return on_device(device, "PyTorch", torch_sees_gpu, lambda on: Yoloe(file, on))


def _weights(model: str) -> Path:
    return checkpoint(model or _DEFAULT, r"yoloe-((v8|11)[sml]|26[nsmlx])-seg", _DEFAULT)


def _read(file: Path) -> tuple[Any, Path]:
    """The network, and the file of the text encoder that it names."""
    import_ultralytics()
    from ultralytics.nn.tasks import YOLOEModel, load_checkpoint

    try:
        network, _ = load_checkpoint(file)
    except Exception as error:  # Unpickling can raise anything.
        raise NicolError(f"{file} is not a YOLO checkpoint: {brief(error)}") from None
    encoder = _ENCODERS.get(getattr(network, "text_model", "mobileclip:blt"))
    if not isinstance(network, YOLOEModel) or network.model[-1].is_fused or not encoder:
        raise NicolError(f"{file} is not a YOLOE model that takes text, such as {_DEFAULT}.")
    beside = file.with_name(encoder)
    return network, beside if beside.is_file() else published(encoder)


def to_proposals(boxes: Floats, features: Floats, gain: Floats, bias: Floats) -> Proposals:
    """The proposals for a head whose logits are `features @ texts.T * gain + bias`, the last two
    (n, 1).
    """
    length = np.linalg.norm(features, axis=1, keepdims=True).clip(min=1e-6)
    return Proposals(boxes, features / length, bias / (length * gain), length * gain)


def strongest(proposals: Proposals, texts: Floats) -> Proposals:
    """A few hundred with distinct boxes, by the best score that each has for any of the texts."""
    boxes, shift, scale = proposals.boxes, proposals.shift, proposals.scale
    logits = ((proposals.embeddings @ texts.T).max(axis=1) + shift[:, 0]) * scale[:, 0]
    rest = np.argsort(-logits)
    rest = rest[(boxes[rest, 2:] - boxes[rest, :2] >= 1).all(axis=1)]
    kept: list[int] = []
    while len(rest) and len(kept) < _MOST:
        kept.append(rest[0])
        rest = rest[1:][overlap(boxes[rest[0]], boxes[rest[1:]]) <= _SAME]
    return Proposals(boxes[kept], proposals.embeddings[kept], shift[kept], scale[kept])


class Yoloe:
    def __init__(self, file: Path, device: str) -> None:
        network, self._encoder = _read(file)
        self._head = network.model[-1]
        self._head.end2end = False
        self._network, self._device = network.fuse(verbose=False).to(device), device
        self._texts: dict[str, Floats] = {}  # They choose among thousands of anchors.
        with file.open("rb") as weights:
            self.name = f"yoloe-{hashlib.file_digest(weights, 'sha256').hexdigest()[:12]}"
        self._anchors(np.zeros((32, _SIZE, 3), np.uint8))

    def embed_names(self, names: Sequence[str]) -> Floats:
        wanted = dict.fromkeys([*_ANYTHING, *names])
        if new := [name for name in wanted if name not in self._texts]:
            known = self._texts | dict(zip(new, self._encode(new), strict=True))
            self._texts = dict(list(known.items())[-_MOST_NAMES:]) | {n: known[n] for n in wanted}
        return np.array([self._texts[n] for n in names], np.float32).reshape(-1, self._head.embed)

    def propose(self, rgb: NDArray[np.uint8], region: NDArray[np.bool_] | None = None) -> Proposals:
        self.embed_names([])
        return strongest(self._anchors(rgb), np.array(list(self._texts.values())))

    def _encode(self, names: list[str]) -> Floats:
        """The text encoder is large and needed rarely, so it is not kept in memory."""
        import torch
        from open_clip import tokenize
        from torch.jit import _serialization  # PyTorch 2.16 has no `torch.jit.load`.

        try:
            with warnings.catch_warnings(action="ignore"):  # TorchScript is deprecated.
                encoder = _serialization.load(self._encoder, map_location=self._device)
        except (RuntimeError, ValueError) as error:
            raise NicolError(f"{self._encoder} is not a text encoder: {brief(error)}") from None
        with torch.inference_mode():
            texts = torch.cat([encoder(ids) for ids in tokenize(names).to(self._device).split(80)])
            return unit(self._head.get_tpe(texts.float()).cpu().numpy())

    def _anchors(self, rgb: NDArray[np.uint8]) -> Proposals:
        import torch
        from ultralytics.data.augment import LetterBox
        from ultralytics.utils.ops import scale_boxes, xywh2xyxy

        head, padded = self._head, LetterBox(_SIZE, auto=True)(image=rgb)
        with torch.inference_mode():
            outputs = [torch.tensor(padded, device=self._device).permute(2, 0, 1)[None] / 255]
            for layer in self._network.model[:-1]:
                outputs.append(layer(_inputs(layer.f, outputs)))
            levels = _inputs(head.f, outputs)
            sides = [branch(x).flatten(2) for branch, x in zip(head.cv2, levels, strict=True)]
            boxes = head._get_decode_boxes({"boxes": torch.cat(sides, 2), "feats": levels})
            boxes = scale_boxes(padded.shape[:2], xywh2xyxy(boxes[0].T), rgb.shape[:2])
            parts = []
            for branch, contrast, x in zip(head.cv3, head.cv4, levels, strict=True):
                features = contrast.norm(branch(x)).flatten(2)[0].T
                ones = torch.ones_like(features[:, :1])
                parts.append((features, ones * contrast.logit_scale.exp(), ones * contrast.bias))
            columns = (torch.cat(column).cpu().numpy() for column in zip(*parts, strict=True))
            return to_proposals(boxes.cpu().numpy(), *columns)


def _inputs(source: int | list[int], outputs: list[Any]) -> Any:
    """`outputs` starts with the picture; a source counts layers, or back from the last."""
    if isinstance(source, int):
        return outputs[source if source < 0 else source + 1]
    return [_inputs(each, outputs) for each in source]
