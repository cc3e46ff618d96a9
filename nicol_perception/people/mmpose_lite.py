"""Lets mmdet and mmpose load on a current Python, without the compiled packages they import.

mmcv takes long to build against each PyTorch, and xtcocotools exists only for NumPy 1. YOLOX and
HRNet use one operator of the first and nothing of the second.
"""

import importlib
import importlib.machinery
import importlib.resources
import importlib.util
import pkgutil
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn


class _Operators(ModuleType):
    """Stands in for `mmcv._ext`, where mmcv checks on import that every operator has a name."""

    @staticmethod
    def nms(boxes: Any, scores: Any, iou_threshold: float, offset: int) -> Any:
        from torchvision.ops import nms

        return nms(boxes + boxes.new_tensor([0, 0, offset, offset]), scores, iou_threshold)

    def __getattr__(self, name: str) -> Callable[..., NoReturn]:
        if name.startswith("_"):
            raise AttributeError(name)

        def missing(*_: object, **__: object) -> NoReturn:
            raise NotImplementedError(f"The operator {name} needs the compiled mmcv.")

        return missing


def supply_imports() -> None:
    """Packages that are really installed are left in place."""
    import mmengine.utils

    # mmengine counts on pkg_resources, and on a function that Python 3.14 lacks.
    mmengine.utils.get_installed_path = lambda package: str(importlib.resources.files(package))
    vars(pkgutil).setdefault("find_loader", importlib.util.find_spec)
    if not importlib.util.find_spec("mmcv._ext"):
        operators = sys.modules["mmcv._ext"] = _Operators("mmcv._ext")
        operators.__spec__ = importlib.machinery.ModuleSpec("mmcv._ext", None)
    if not importlib.util.find_spec("xtcocotools"):  # a fork of pycocotools
        for part in ("", ".coco", ".cocoeval", ".mask"):
            sys.modules[f"xtcocotools{part}"] = importlib.import_module(f"pycocotools{part}")
