"""SIMD vectors of 16 floats, each a row of an array. LLVM splits them for a processor whose own are narrower.

Numba does not vectorise loops over rows that are picked by an index, which is most of a solver's work.
"""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from omaha_env.engine.bits import CACHE_LINE
from omaha_env.engine.state import Array

LANES = 16
Vector = Any

_FLOATS, _INDICES = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(cgutils.int32_t, LANES)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


_VECTOR = _VectorType()


@register_model(_VectorType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def vectors(*shape: int) -> Array:
    """Zeros of the shape (*shape, LANES), with each row in one cache line."""
    size = LANES * math.prod(shape)
    floats = np.zeros(size + LANES, np.float32)
    start = -floats.ctypes.data % CACHE_LINE // floats.itemsize
    return floats[start : start + size].reshape(*shape, LANES)


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda context: lambda left, right: _VECTOR if left == right == _VECTOR else None)
    lower_builtin(operation, _VECTOR, _VECTOR)(
        lambda context, builder, signature, args: getattr(builder, instruction)(*args, flags=["contract"])
    )


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _instruction)
    _define(getattr(operator, f"i{_name}"), _instruction)


def _row(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    if (kind.dtype, kind.ndim, kind.layout) != (types.float32, 2, "C"):
        raise TypeError(f"Vectors are the rows of a float32 matrix, not of {kind}.")
    matrix = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, builder.extract_value(matrix.shape, 0))
    return builder.gep(builder.bitcast(matrix.data, _FLOATS.as_pointer()), [row])


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    def read(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row(context, builder, array, *args), align=4)

    return _VECTOR(array, types.int64), read


@intrinsic
def store(typing: Any, array: Any, row: Any, vector: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _row(context, builder, array, *args[:2]), align=4)
        return context.get_dummy_value()

    return types.none(array, types.int64, _VECTOR), write


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """A number in every lane."""

    def repeat(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_FLOATS(ir.Undefined), args[0], cgutils.int32_t(0))
        return builder.shuffle_vector(first, first, _INDICES([0] * LANES))

    return _VECTOR(types.float32), repeat


@intrinsic
def where_above(typing: Any, vector: Any, bound: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then` if `vector > bound`."""

    def select(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", args[0], args[1]), args[2], args[3])

    return _VECTOR(_VECTOR, _VECTOR, _VECTOR, _VECTOR), select


@intrinsic
def transpose(typing: Any, source: Any, start: Any, target: Any, place: Any) -> Any:
    """Write the transpose of 16 rows of `source` to 16 rows of `target`, by four perfect shuffles."""

    def shuffle(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def rows_of(kind: Any, array: Any, first: Any) -> list[Any]:
            return [_row(context, builder, kind, array, builder.add(first, first.type(row))) for row in range(LANES)]

        half, rows = LANES // 2, [builder.load(row, align=4) for row in rows_of(source, *args[:2])]
        zips = [_INDICES([skip + lane // 2 + lane % 2 * LANES for lane in range(LANES)]) for skip in (0, half)]
        for _ in range(4):
            rows = [builder.shuffle_vector(rows[row], rows[row + half], own) for row in range(half) for own in zips]
        for row, pointer in zip(rows, rows_of(target, *args[2:]), strict=True):
            builder.store(row, pointer, align=4)
        return context.get_dummy_value()

    return types.none(source, types.int64, target, types.int64), shuffle
