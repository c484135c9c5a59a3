"""Safetensors weights to an 8-bit ONNX graph, for BERT, XLM-RoBERTa and ModernBERT encoders.

Most embedding models are published without ONNX files, and PyTorch is too heavy to ask for.
The graph reads one text, so it needs no padding or mask. It starts from word vectors rather than
token ids: their table is most of a multilingual model, and stays on disk.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from fake_server.errors import ModelError

MAX_TOKENS = 256
# Larger ones overflow the 16-bit sums of processors without VNNI.
_LARGEST_WEIGHT = 64
_TINY = np.float32(1e-12)
_DTYPES = {"F32": np.float32, "F16": np.float16, "BF16": ml_dtypes.bfloat16}
_ACTIVATIONS = ("gelu", "silu")
Array = NDArray[Any]


def _read_weights(path: Path) -> dict[str, Array]:
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name.removeprefix("bert.").removeprefix("roberta.").removeprefix("model."): np.asarray(
            data[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]]
        )
        .view(_DTYPES[entry["dtype"]])
        .reshape(entry["shape"])
        for name, entry in json.loads(data[8:start].tobytes()).items()
        if entry.get("dtype") in _DTYPES
    }


class _Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, weights: dict[str, Array], config: dict[str, Any]) -> None:
        self.weights, self.config = weights, config
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.width: int = config["hidden_size"]
        self.heads: int = config["num_attention_heads"]
        self._scaled: dict[str, tuple[str, str]] = {}
        self.length = self.op("Shape", "words", start=1, end=2)

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"n{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def constant(self, value: Array) -> str:
        self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
        return str(self.constants[-1].name)

    def weight(self, name: str) -> Array:
        return self.weights[name].astype(np.float32)

    def bias(self, layer: str) -> list[Array]:
        return [self.weight(f"{layer}.bias")] if f"{layer}.bias" in self.weights else []

    def first_rows(self, table: Array, axes: int = 1) -> str:
        """`table` cut to the text's length along its first axes."""
        ends = self.op("Concat", *[self.length] * axes, axis=0)
        return self.op("Slice", table, np.zeros(axes, np.int64), ends)

    def norm(self, x: str, layer: str) -> str:
        epsilon = self.config.get("norm_eps") or self.config["layer_norm_eps"]
        return self.op(
            "LayerNormalization", x, self.weight(f"{layer}.weight"), *self.bias(layer), epsilon=epsilon
        )

    def linear(self, x: str, layer: str, part: int = 0, parts: int = 1) -> str:
        """Each token is scaled alone, so that one token's outliers do not flatten the others."""
        matrix = np.split(self.weight(f"{layer}.weight"), parts)[part]
        scales = np.abs(matrix).max(axis=1) / _LARGEST_WEIGHT + _TINY
        packed = np.ascontiguousarray(np.rint(matrix / scales[:, None]).astype(np.int8).T)
        if x not in self._scaled:
            peak = self.op("Add", self.op("ReduceMax", self.op("Abs", x), np.array([-1])), np.array(_TINY))
            self._scaled[x] = self.op("Div", x, peak), peak
        scaled, peak = self._scaled[x]
        y = self.op(
            "Mul", self.op("DynamicQuantizeMatMul", scaled, packed, scales, domain="com.microsoft"), peak
        )
        for bias in self.bias(layer):
            y = self.op("Add", y, np.split(bias, parts)[part])
        return y

    def activate(self, x: str) -> str:
        name = self.config.get("hidden_activation") or self.config["hidden_act"]
        if name not in _ACTIVATIONS:
            raise ModelError(f"its activation, {name}, is not one of {', '.join(_ACTIVATIONS)}")
        return self.op("Gelu", x) if name == "gelu" else self.op("Mul", x, self.op("Sigmoid", x))

    def attend(self, query: str, key: str, value: str, bias: str = "") -> str:
        inputs = (query, key, value, *(("", "", bias) if bias else ()))
        return self.op("MultiHeadAttention", *inputs, domain="com.microsoft", num_heads=self.heads)


def _bert(g: _Graph) -> tuple[str, str]:
    first = g.config["pad_token_id"] + 1 if "roberta" in g.config["model_type"] else 0
    positions = g.weight("embeddings.position_embeddings.weight")[first:]
    types = g.op("Gather", g.weight("embeddings.token_type_embeddings.weight"), "token_type_ids")
    x = g.norm(g.op("Add", g.op("Add", "words", g.first_rows(positions)), types), "embeddings.LayerNorm")
    for number in range(g.config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        y = g.attend(*(g.linear(x, f"{layer}.attention.self.{name}") for name in ("query", "key", "value")))
        y = g.linear(y, f"{layer}.attention.output.dense")
        x = g.norm(g.op("Add", x, y), f"{layer}.attention.output.LayerNorm")
        y = g.linear(g.activate(g.linear(x, f"{layer}.intermediate.dense")), f"{layer}.output.dense")
        x = g.norm(g.op("Add", x, y), f"{layer}.output.LayerNorm")
    if "classifier.weight" in g.weights:
        x = g.linear(
            g.op("Tanh", g.linear(g.op("Gather", x, np.array([0]), axis=1), "pooler.dense")), "classifier"
        )
    return x, "embeddings.word_embeddings.weight"


def _modern_bert(g: _Graph) -> tuple[str, str]:
    places, size = np.arange(MAX_TOKENS), g.width // g.heads
    near = np.abs(places[:, None] - places) <= g.config["local_attention"] // 2
    window = g.op("Unsqueeze", g.first_rows(np.where(near, 0, -1e4).astype(np.float32), 2), np.array([0, 1]))
    start, turns = g.constant(np.array([0])), {}
    for reach in ("global", "local"):
        angles = np.outer(places, g.config[f"{reach}_rope_theta"] ** (-np.arange(0, size, 2) / size))
        turns[reach] = [g.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]
    x = g.norm("words", "embeddings.norm")
    for number in range(g.config["num_hidden_layers"]):
        layer = f"layers.{number}"
        reach = "local" if number % g.config["global_attn_every_n_layers"] else "global"
        y = g.norm(x, f"{layer}.attn_norm") if number else x
        query, key, value = (g.linear(y, f"{layer}.attn.Wqkv", part, 3) for part in range(3))
        query, key = (
            g.op("RotaryEmbedding", z, start, *turns[reach], domain="com.microsoft") for z in (query, key)
        )
        y = g.attend(query, key, value, window if reach == "local" else "")
        x = g.op("Add", x, g.linear(y, f"{layer}.attn.Wo"))
        y = g.norm(x, f"{layer}.mlp_norm")
        signal, gate = (g.linear(y, f"{layer}.mlp.Wi", part, 2) for part in range(2))
        x = g.op("Add", x, g.linear(g.op("Mul", g.activate(signal), gate), f"{layer}.mlp.Wo"))
    return g.norm(x, "final_norm"), "embeddings.tok_embeddings.weight"


ENCODERS: dict[str, Callable[[_Graph], tuple[str, str]]] = {
    "bert": _bert,
    "roberta": _bert,
    "xlm-roberta": _bert,
    "modernbert": _modern_bert,
}


def convert(weights: Path, config: dict[str, Any], graph_file: Path, words_file: Path) -> None:
    g = _Graph(_read_weights(weights), config)
    states, table = ENCODERS[config["model_type"]](g)
    inputs = [
        helper.make_tensor_value_info("words", TensorProto.FLOAT, [1, "tokens", g.width]),
        helper.make_tensor_value_info("token_type_ids", TensorProto.INT64, [1, "tokens"]),
    ]
    output = helper.make_tensor_value_info(states, TensorProto.FLOAT, None)
    model = helper.make_model(
        helper.make_graph(g.nodes, "encoder", inputs, [output], g.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    )
    onnx.save(model, graph_file, save_as_external_data=True, location="weights.bin", size_threshold=4096)
    np.save(words_file, g.weights[table].astype(np.float16))
