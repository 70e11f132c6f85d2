"""Sets of seats or cards as the bits of one integer, and the machine instructions that work on them."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.containers import BaseTuple
from numba.extending import intrinsic

from omaha_env.engine.jit import compiled

CACHE_LINE = 64


@intrinsic
def count(typing: Any, members: Any) -> Any:
    """How many members a set has."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def lowest(typing: Any, members: Any) -> Any:
    """The lowest member of a set, or 64 for an empty one."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.cttz(args[0], cgutils.false_bit)


@intrinsic
def highest(typing: Any, members: Any) -> Any:
    """The highest member of a set, or -1 for an empty one."""

    def find(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(args[0].type(63), builder.ctlz(args[0], cgutils.false_bit))

    return types.int64(types.int64), find


def _holds_an_array(kind: Any) -> bool:
    return any(map(_holds_an_array, kind)) if isinstance(kind, BaseTuple) else isinstance(kind, types.Array)


def _on_the_stack(element: Any) -> Any:
    array_type = types.Array(element, 1, "C")

    def reserve(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if _holds_an_array(context.fndesc.restype):
            raise TypeError(f"{context.fndesc.qualname} makes scratch arrays, so it must not return an array.")
        size, stride = (context.get_constant(types.intp, number) for number in (64, element.bitwidth // 8))
        data = cgutils.alloca_once(builder, context.get_data_type(element), size=size.constant)
        data.align = CACHE_LINE  # reading back a store that crosses two lines stalls the processor
        array = context.make_array(array_type)(context, builder)
        context.populate_array(array, data=data, shape=[size], strides=[stride], itemsize=stride, meminfo=None)
        return array._getvalue()

    return array_type(), reserve


@intrinsic
def scratch(typing: Any) -> Any:
    """An array of 64 integers on the stack. It lasts until the calling function returns, so none may leave it."""
    return _on_the_stack(types.int64)


@intrinsic
def float_scratch(typing: Any) -> Any:
    return _on_the_stack(types.float32)


@intrinsic
def prefetch(typing: Any, array: Any, offset: Any) -> Any:
    """Ask the processor to start loading the memory `offset` bytes into an array. It never faults."""

    def hint(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = builder.bitcast(context.make_array(array)(context, builder, args[0]).data, cgutils.voidptr_t)
        number = cgutils.int32_t
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        builder.call(function, [builder.gep(data, [args[1]]), number(0), number(3), number(1)])
        return context.get_dummy_value()

    return types.none(array, types.int64), hint


@compiled
def has(members: int, member: int) -> bool:
    return (members >> member) & 1 == 1


@compiled
def without(members: int, member: int) -> int:
    return members & ~(1 << member)


@compiled
def next_seat(seats: int, after: int) -> int:
    """The first of `seats` clockwise from the left of `after`."""
    later = seats >> (after + 1) << (after + 1)
    return lowest(later if later else seats)
