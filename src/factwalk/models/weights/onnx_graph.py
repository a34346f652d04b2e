"""What the converters share: an ONNX graph under construction, and activations rotated into 8 bits."""

import math
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from factwalk.metering import current_meter

MICROSOFT = "com.microsoft"
TINY = 1e-20
DATA_FILE = "model.onnx.data"
# Tensors start where every system can map them into memory.
_ALIGNMENT = 1 << 16
_LARGEST_BLOCK = 128
# Rotating costs in proportion to the block. In vectors wider than this, half the block does as well.
_WIDE = 4096


class Levels(NamedTuple):
    """Rotated activations in 8 bits, and the largest magnitude in each token."""

    levels: str
    peak: str
    width: int


class GraphBuilder:
    """An ONNX graph under construction, whose large tensors go straight to the data file."""

    def __init__(self, data: BinaryIO) -> None:
        self.nodes: list[NodeProto] = []
        self.tensors: list[TensorProto] = []
        self._data = data
        self._rotations: dict[int, str] = {}
        self._step, self._zero = self.constant(1 / 127, np.float32), self.constant(128, np.uint8)

    def op(self, kind: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, value: Any, dtype: Any = np.int64) -> str:
        self.tensors.append(numpy_helper.from_array(np.asarray(value, dtype), f"tensor_{len(self.tensors)}"))
        return self.tensors[-1].name

    def store(self, slices: Iterable[NDArray[Any]]) -> str:
        """One tensor from slices along its first axis."""
        self._data.write(bytes(-self._data.tell() % _ALIGNMENT))
        start, rows = self._data.tell(), 0
        for piece in slices:
            current_meter().check()
            self._data.write(piece.astype(piece.dtype.newbyteorder("<"), copy=False).tobytes())
            rows += len(piece)
        tensor = TensorProto(
            name=f"tensor_{len(self.tensors)}",
            dims=[rows, *piece.shape[1:]],
            data_type=helper.np_dtype_to_tensor_dtype(piece.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        for key, value in {
            "location": DATA_FILE,
            "offset": start,
            "length": self._data.tell() - start,
        }.items():
            tensor.external_data.add(key=key, value=str(value))
        self.tensors.append(tensor)
        return tensor.name

    def _levels(self, state: str, width: int) -> Levels:
        rotation = rotation_for(width)
        blocks = self.op("Reshape", state, self.constant([0, 0, width // len(rotation), len(rotation)]))
        if len(rotation) not in self._rotations:
            self._rotations[len(rotation)] = self.constant(rotation, np.float32)
        turned = self.op("MatMul", blocks, self._rotations[len(rotation)])
        turned = self.op("Reshape", turned, self.constant([0, 0, width]))
        peak = self.op("ReduceMax", self.op("Abs", turned), self.constant([-1]))
        peak = self.op("Add", peak, self.constant(TINY, np.float32))
        levels = self.op("QuantizeLinear", self.op("Div", turned, peak), self._step, self._zero)
        return Levels(levels, peak, width)


@cache
def rotation_for(width: int) -> NDArray[np.float32]:
    """An orthogonal matrix for blocks of a vector of this width."""
    size = math.gcd(width, _LARGEST_BLOCK // 2 if width > _WIDE else _LARGEST_BLOCK)
    matrix = np.ones((1, 1))
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    # Without mixed signs, a vector of equal values would turn into a single peak.
    signs = np.random.default_rng(0).choice([-1, 1], (size, 1))
    return np.asarray(signs * matrix / math.sqrt(size), np.float32)


def save(graph: Any, folder: Path) -> None:
    """Write model.onnx beside its data file."""
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid(MICROSOFT, 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=10, producer_name="factwalk")
    (folder / "model.onnx").write_bytes(model.SerializeToString())
