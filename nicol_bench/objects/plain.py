"""The two models as transformers runs them, in float32 and on the whole picture: the baseline."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nicol_core.device import import_torch
from nicol_core.models import DownloadError, brief
from nicol_perception.objects.owlvit import prompt
from nicol_perception.objects.proposals import Floats, Proposals, unit
from nicol_perception.objects.siglip import Siglip
from nicol_perception.objects.weights import REPOSITORY


class PlainOwlVit:
    """The library's OWL-ViT.

    Its texts too are embedded only once, which the library's usual call does not do.
    """

    name = f"{REPOSITORY} in transformers"

    def __init__(self) -> None:
        import_torch()
        from transformers import OwlViTForObjectDetection, OwlViTProcessor

        try:
            self._processor = OwlViTProcessor.from_pretrained(REPOSITORY)
            self._model = OwlViTForObjectDetection.from_pretrained(REPOSITORY).requires_grad_(False)
        except OSError as error:
            raise DownloadError(f"Could not download {REPOSITORY}: {brief(error)}") from error

    def embed_names(self, names: Sequence[str]) -> Floats:
        texts = [prompt(name) for name in names]
        tokens = self._processor(text=texts, return_tensors="pt", truncation=True)
        model = self._model.owlvit
        return unit(model.text_projection(model.text_model(**tokens).pooler_output).numpy())

    def propose(self, rgb: NDArray[np.uint8], region: NDArray[np.bool_] | None = None) -> Proposals:
        pixels = self._processor(images=rgb, return_tensors="pt")["pixel_values"]
        grid = self._model.image_embedder(pixels)[0]
        patches, head = grid.flatten(1, 2), self._model.class_head
        centre, size = np.split(self._model.box_predictor(patches, grid)[0].numpy(), 2, axis=1)
        return Proposals(
            np.hstack([centre - size / 2, centre + size / 2]) * (rgb.shape[1::-1] * 2),
            unit(head.dense0(patches)[0].numpy()),
            head.logit_shift(patches)[0].numpy(),
            head.elu(head.logit_scale(patches))[0].numpy() + 1,
        )


class PlainSiglip(Siglip):
    """The library's SigLIP. Only its pictures are timed, so its texts are ours."""

    def __init__(self) -> None:
        super().__init__()
        import_torch()
        from transformers import AutoImageProcessor, SiglipVisionModel

        try:
            self._processor = AutoImageProcessor.from_pretrained(self.name)
            self._model = SiglipVisionModel.from_pretrained(self.name).requires_grad_(False)
        except OSError as error:
            raise DownloadError(f"Could not download {self.name}: {brief(error)}") from error

    def embed_picture(self, rgb: NDArray[np.uint8]) -> Floats:
        pixels = self._processor(images=rgb, return_tensors="pt")["pixel_values"]
        return unit(self._model(pixels).pooler_output[0].numpy())
