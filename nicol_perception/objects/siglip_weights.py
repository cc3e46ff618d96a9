"""SigLIP 2 from Hugging Face, written out as two ONNX graphs without PyTorch."""

from pathlib import Path

import numpy as np
import onnx

from nicol_core.models import download, stored
from nicol_core.onnx import sees_gpu
from nicol_perception.objects.graph import Graph

REPOSITORY = "google/siglip2-base-patch16-224"
GRID, PATCH_SIZE = 14, 16
TEXT_LENGTH = 64

_WIDTH, _HEADS = 768, 12
# Its config.json leaves all this to the defaults of transformers.
_CONFIG = {
    "hidden_size": _WIDTH,
    "num_attention_heads": _HEADS,
    "num_hidden_layers": 12,
    "hidden_act": "gelu_pytorch_tanh",
}
_EPSILON = 1e-6
_TOKENS = "text_model.embeddings.token_embedding.weight"


def siglip_folder(device: str) -> Path:
    """Holds `image.onnx`, `text.onnx`, `tokenizer.json` and the tokens' vectors, `tokens.npy`."""
    int8 = device == "cpu" or not sees_gpu()

    def build(target: Path, scratch: Path) -> None:
        from safetensors.numpy import load_file

        download(REPOSITORY, ["tokenizer.json", "model.safetensors"], scratch)
        weights = load_file(scratch / "model.safetensors")
        # Over half of the model. Of a file of their own, only the rows in use are ever read.
        np.save(target / "tokens.npy", weights.pop(_TOKENS).astype(np.float16))
        _write_image_graph(Graph(weights, _EPSILON), int8, target / "image.onnx")
        _write_text_graph(Graph(weights, _EPSILON), int8, target / "text.onnx")
        (scratch / "tokenizer.json").rename(target / "tokenizer.json")

    return stored(f"{REPOSITORY}-onnx-{'int8' if int8 else 'float'}", build)


def _write_image_graph(graph: Graph, int8: bool, path: Path) -> None:
    """The patches of one picture in, its embedding out."""
    name, op, weights = "vision_model", graph.op, graph.weights
    patch, bias, position = (
        weights[f"{name}.embeddings.{key}"]
        for key in ("patch_embedding.weight", "patch_embedding.bias", "position_embedding.weight")
    )
    x = op("MatMul", "patches", patch.transpose(2, 3, 1, 0).reshape(-1, _WIDTH))
    x = graph.encoder(op("Add", x, (position + bias)[None]), name, _CONFIG, int8)
    x = op("Squeeze", graph.norm(x, f"{name}.post_layernorm"), [0])

    # One learned query pools the patches. It is constant, and so is folded into the keys' weights.
    head = f"{name}.head"
    to_query, to_key, to_value = np.split(weights[f"{head}.attention.in_proj_weight"], 3)
    query_bias, _, value_bias = np.split(weights[f"{head}.attention.in_proj_bias"], 3)
    query = (to_query @ weights[f"{head}.probe"].ravel() + query_bias) * (_WIDTH / _HEADS) ** -0.5
    probes = (query[:, None] * to_key).reshape(_HEADS, -1, _WIDTH).sum(axis=1)
    attention = op("Softmax", op("Transpose", op("MatMul", x, probes.T)))
    pooled = op("Unsqueeze", op("MatMul", attention, x), [1])
    x = op("MatMul", pooled, to_value.reshape(_HEADS, -1, _WIDTH).swapaxes(1, 2))
    x = graph.linear(op("Add", op("Reshape", x, [1, -1]), value_bias), f"{head}.attention.out_proj")
    y = graph.linear(graph.norm(x, f"{head}.layernorm"), f"{head}.mlp.fc1")
    x = op("Add", x, graph.linear(op("Gelu", y, approximate="tanh"), f"{head}.mlp.fc2"))
    graph.save(path, [_floats("patches", [GRID**2, 3 * PATCH_SIZE**2])], {"embedding": x})


def _write_text_graph(graph: Graph, int8: bool, path: Path) -> None:
    """The vectors of one text's tokens in, its embedding out."""
    name, op = "text_model", graph.op
    x = op("Add", "tokens", graph.weights[f"{name}.embeddings.position_embedding.weight"][None])
    x = graph.norm(graph.encoder(x, name, _CONFIG, int8), f"{name}.final_layer_norm")
    x = graph.linear(op("Gather", x, TEXT_LENGTH - 1, axis=1), f"{name}.head")
    graph.save(path, [_floats("tokens", [TEXT_LENGTH, _WIDTH])], {"embedding": x})


def _floats(name: str, shape: list[int]) -> onnx.ValueInfoProto:
    return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
