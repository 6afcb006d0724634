"""A small sentence encoder, so that tests download nothing."""

import json

import numpy as np
import onnx
from onnx import helper, numpy_helper

WORDS = ["[UNK]", "water", "borehole", "well", "soldiers", "football", "prices", "nurse"]


def save_model(folder, vectors=None):
    """A real ONNX model, in which each word has a fixed vector and the watery ones share theirs."""
    vectors = np.eye(6)[[0, 1, 1, 1, 2, 3, 4, 5]][:, 1:] if vectors is None else vectors
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["hidden"])],
        "words",
        [helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("hidden", onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(vectors.astype(np.float32), "table")],
    )
    (folder / "onnx").mkdir(parents=True)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, folder / "onnx/model.onnx")
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder
