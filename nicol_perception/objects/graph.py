"""Writes transformers as ONNX graphs, straight from their weights."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import hadamard

# A rotation that spreads the few huge values of a token over their neighbours. Applied to inputs
# and weights alike, it cancels out, and only the rounding gains.
_MIXING = hadamard(32) / np.sqrt(32)
_ZERO = np.uint8(128)
_RUNTIME = "com.microsoft"


class Graph:
    """Collects ONNX nodes. Tensors go by name; any other input becomes a constant."""

    def __init__(self, weights: dict[str, NDArray[Any]], epsilon: float = 1e-5) -> None:
        self.weights, self._epsilon = weights, epsilon
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._quantised: dict[str, tuple[str, str]] = {}

    def op(self, kind: str, *inputs: ArrayLike, **attributes: Any) -> str:
        output = f"{kind}_{len(self._nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(onnx.helper.make_node(kind, names, [output], output, **attributes))
        return output

    def _constant(self, value: ArrayLike) -> str:
        array = np.asarray(value)
        if array.itemsize > 1:
            array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        name = f"constant_{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(array, name))
        return name

    def linear(self, x: str, name: str) -> str:
        x = self.op("MatMul", x, self.weights[f"{name}.weight"].T)
        bias = self.weights.get(f"{name}.bias")
        return x if bias is None else self.op("Add", x, bias)

    def int8_linear(self, x: str, name: str) -> str:
        """An int8 linear layer on shape (1, tokens, width).

        Each token and each output has a scale of its own.

        Weights keep to 7 bits: without VNNI, a CPU adds pairs of products in 16.
        """
        weight, bias = self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"]
        weight = (_MIXING @ weight.reshape(-1, len(_MIXING), len(bias))).reshape(weight.shape)
        scales = np.abs(weight).max(axis=0) / 63 + 1e-12
        if x not in self._quantised:
            mixed = self.op("MatMul", self.op("Reshape", x, [-1, len(_MIXING)]), _MIXING)
            mixed = self.op("Reshape", mixed, [1, -1, len(weight)])
            largest = self.op("Max", self.op("ReduceMax", self.op("Abs", mixed), [-1]), 1e-12)
            levels = self.op("QuantizeLinear", self.op("Div", mixed, largest), 1 / 127, _ZERO)
            self._quantised[x] = levels, largest
        levels, largest = self._quantised[x]
        factors = levels, np.round(weight / scales).astype(np.int8), 1 / 127, scales, _ZERO
        product = self.op("MatMulIntegerToFloat", *factors, domain=_RUNTIME)
        return self.op("Add", self.op("Mul", product, largest), bias)

    def norm(self, x: str, name: str) -> str:
        scale, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.op("LayerNormalization", x, scale, bias, epsilon=self._epsilon)

    def encoder(
        self,
        x: str,
        name: str,
        config: dict[str, Any],
        int8: bool,
        mask: NDArray[Any] | None = None,
    ) -> str:
        """CLIP's or SigLIP's transformer, on shape (batch, tokens, width)."""
        heads, width = config["num_attention_heads"], config["hidden_size"]
        linear = self.int8_linear if int8 else self.linear

        def split(x: str, name: str, order: list[int]) -> str:
            x = self.op("Reshape", linear(x, name), [0, 0, heads, width // heads])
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
            x = self.op("Add", x, linear(y, f"{layer}.self_attn.out_proj"))
            y = linear(self.norm(x, f"{layer}.layer_norm2"), f"{layer}.mlp.fc1")
            if config["hidden_act"] == "quick_gelu":
                y = self.op("Mul", y, self.op("Sigmoid", self.op("Mul", y, 1.702)))
            else:
                y = self.op("FastGelu", y, domain=_RUNTIME)  # by tanh
            x = self.op("Add", x, linear(y, f"{layer}.mlp.fc2"))
        return x

    def save(self, path: Path, sources: list[onnx.ValueInfoProto], outputs: dict[str, str]) -> None:
        helper = onnx.helper
        for name, tensor in outputs.items():
            self._nodes.append(helper.make_node("Identity", [tensor], [name]))
        results = [helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, None) for n in outputs]
        graph = helper.make_graph(self._nodes, path.stem, sources, results, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), path)
