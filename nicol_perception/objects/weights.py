"""OWL-ViT from Hugging Face, written out as two ONNX graphs without PyTorch.

PyTorch would export the same graphs, but from PyPI it is several gigabytes for one conversion.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray

from nicol_core.models import download, stored

REPOSITORY = "google/owlvit-base-patch32"
IMAGE_SIZE = 768
TEXT_LENGTH = 16
_PATCH_SIZE = 32
_GRID = IMAGE_SIZE // _PATCH_SIZE


def owlvit_folder() -> Path:
    """Holds `image.onnx`, `text.onnx` and `tokenizer.json`."""

    def build(target: Path, scratch: Path) -> None:
        from safetensors.numpy import load_file

        files = ["config.json", "vocab.json", "merges.txt", "model.safetensors"]
        download(REPOSITORY, files, scratch)
        config = json.loads((scratch / "config.json").read_bytes())
        weights = load_file(scratch / "model.safetensors")
        _write_image_graph(_Graph(weights), config["vision_config"], target / "image.onnx")
        _write_text_graph(_Graph(weights), config["text_config"], target / "text.onnx")
        _write_tokenizer(scratch, target / "tokenizer.json")

    return stored(f"{REPOSITORY}-onnx-1", build)


class _Graph:
    """Collects ONNX nodes. Tensors go by name; any other input becomes a constant."""

    def __init__(self, weights: dict[str, NDArray[Any]]) -> None:
        self.weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: ArrayLike, **attributes: Any) -> str:
        output = f"{kind}_{len(self._nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(onnx.helper.make_node(kind, names, [output], output, **attributes))
        return output

    def _constant(self, value: ArrayLike) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        name = f"constant_{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(array, name))
        return name

    def linear(self, x: str, name: str) -> str:
        x = self.op("MatMul", x, self.weights[f"{name}.weight"].T)
        bias = self.weights.get(f"{name}.bias")
        return x if bias is None else self.op("Add", x, bias)

    def norm(self, x: str, name: str) -> str:
        scale, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.op("LayerNormalization", x, scale, bias)

    def encoder(
        self, x: str, name: str, config: dict[str, Any], mask: NDArray[Any] | None = None
    ) -> str:
        """CLIP's transformer, on shape (batch, tokens, width)."""
        heads, width = config["num_attention_heads"], config["hidden_size"]

        def split(x: str, name: str, order: list[int]) -> str:
            x = self.op("Reshape", self.linear(x, name), [0, 0, heads, width // heads])
            return self.op("Transpose", x, perm=order)

        for index in range(config["num_hidden_layers"]):
            layer = f"{name}.encoder.layers.{index}"
            y = self.norm(x, f"{layer}.layer_norm1")
            query = split(y, f"{layer}.self_attn.q_proj", [0, 2, 1, 3])
            key = split(y, f"{layer}.self_attn.k_proj", [0, 2, 3, 1])
            value = split(y, f"{layer}.self_attn.v_proj", [0, 2, 1, 3])
            scores = self.op("MatMul", self.op("Mul", query, (width // heads) ** -0.5), key)
            if mask is not None:
                scores = self.op("Add", scores, mask)
            y = self.op("MatMul", self.op("Softmax", scores), value)
            y = self.op("Reshape", self.op("Transpose", y, perm=[0, 2, 1, 3]), [0, 0, width])
            x = self.op("Add", x, self.linear(y, f"{layer}.self_attn.out_proj"))
            y = self.linear(self.norm(x, f"{layer}.layer_norm2"), f"{layer}.mlp.fc1")
            y = self.op("Mul", y, self.op("Sigmoid", self.op("Mul", y, 1.702)))  # "quick" GELU
            x = self.op("Add", x, self.linear(y, f"{layer}.mlp.fc2"))
        return x

    def save(self, path: Path, source: onnx.ValueInfoProto, outputs: dict[str, str]) -> None:
        helper = onnx.helper
        for name, tensor in outputs.items():
            self._nodes.append(helper.make_node("Identity", [tensor], [name]))
        results = [helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, None) for n in outputs]
        graph = helper.make_graph(self._nodes, path.stem, [source], results, self._constants)
        opsets = [helper.make_opsetid("", 20)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), path)


def _write_image_graph(graph: _Graph, config: dict[str, Any], path: Path) -> None:
    """Normalised pixels in; for each patch a box, an embedding and its score's calibration out."""
    name, width, op = "owlvit.vision_model", config["hidden_size"], graph.op
    patch, first, position = (
        graph.weights[f"{name}.embeddings.{key}"]
        for key in ("patch_embedding.weight", "class_embedding", "position_embedding.weight")
    )
    x = op("Conv", "pixels", patch, strides=[_PATCH_SIZE] * 2)
    x = op("Transpose", op("Reshape", x, [1, width, -1]), perm=[0, 2, 1])
    x = op("Add", op("Concat", first[None, None], x, axis=1), position)
    x = graph.encoder(graph.norm(x, f"{name}.pre_layernorm"), name, config)
    x = op("Squeeze", graph.norm(x, f"{name}.post_layernorm"), [0])
    x = op("Mul", op("Slice", x, [1], [_GRID**2 + 1]), op("Slice", x, [0], [1]))
    x = graph.norm(x, "layer_norm")

    box = x
    for layer in ("dense0", "dense1"):
        box = op("Gelu", graph.linear(box, f"box_head.{layer}"))
    # Each box is an offset, in logits, from a patch-sized box at the patch's far corner.
    row, column = np.divmod(np.arange(_GRID**2), _GRID)
    prior = np.stack([column + 1, row + 1, np.ones_like(row), np.ones_like(row)], 1) / _GRID
    prior = np.log(prior + 1e-4) - np.log(1 - prior + 1e-4)
    graph.save(
        path,
        onnx.helper.make_tensor_value_info(
            "pixels", onnx.TensorProto.FLOAT, [1, 3, IMAGE_SIZE, IMAGE_SIZE]
        ),
        {
            "boxes": op("Sigmoid", op("Add", graph.linear(box, "box_head.dense2"), prior)),
            "embeddings": graph.linear(x, "class_head.dense0"),
            "shift": graph.linear(x, "class_head.logit_shift"),
            "scale": op("Add", op("Elu", graph.linear(x, "class_head.logit_scale")), 1.0),
        },
    )


def _write_text_graph(graph: _Graph, config: dict[str, Any], path: Path) -> None:
    """Token ids in; an embedding for each position out. A text's is that of its end token."""
    name = "owlvit.text_model"
    x = graph.op("Gather", graph.weights[f"{name}.embeddings.token_embedding.weight"], "ids")
    x = graph.op("Add", x, graph.weights[f"{name}.embeddings.position_embedding.weight"])
    causal = np.triu(np.full((TEXT_LENGTH, TEXT_LENGTH), -1e9), 1)
    x = graph.norm(graph.encoder(x, name, config, causal), f"{name}.final_layer_norm")
    graph.save(
        path,
        onnx.helper.make_tensor_value_info("ids", onnx.TensorProto.INT64, ["texts", TEXT_LENGTH]),
        {"embeddings": graph.linear(x, "owlvit.text_projection")},
    )


def _write_tokenizer(source: Path, path: Path) -> None:
    from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

    start, end = "<|startoftext|>", "<|endoftext|>"
    pairs = models.BPE.from_file(
        str(source / "vocab.json"), str(source / "merges.txt"), end_of_word_suffix="</w>"
    )
    tokenizer = Tokenizer(pairs)
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFC(), normalizers.Lowercase()])
    words = Regex(r"'(?:[stmd]|re|ve|ll)|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(words, behavior="removed", invert=True),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"{start} $A {end}",
        special_tokens=[(token, tokenizer.token_to_id(token)) for token in (start, end)],
    )
    tokenizer.enable_truncation(TEXT_LENGTH)
    tokenizer.enable_padding(length=TEXT_LENGTH, pad_id=0, pad_token="!")
    tokenizer.save(str(path))
