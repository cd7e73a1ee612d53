"""Vectors of four float64s for kernels. LLVM lowers them to AVX, SSE2 or NEON, whichever is there.

Arrays must be contiguous, and positions count from their first element whatever their shape.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 4

_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_INT = ir.IntType(32)


class _Vector(types.Type):
    pass


_VECTOR = _Vector("rosenblatt.vector")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _DOUBLES)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


@intrinsic
def load(_: Any, array: Any, position: Any) -> Any:
    """Four neighbours. float32 is widened, so that storage never changes the arithmetic."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = ir.VectorType(context.get_data_type(array.dtype), LANES)
        address = _address(context, builder, signature, arguments)
        loaded = builder.load(builder.bitcast(address, stored.as_pointer()), align=1)
        return loaded if stored == _DOUBLES else builder.fpext(loaded, _DOUBLES)

    return _VECTOR(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, position: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(address, _DOUBLES.as_pointer()), align=1)

    return types.void(array, types.intp, _VECTOR), emit


@intrinsic
def item(_: Any, array: Any, position: Any) -> Any:
    """One element, without the test for a negative index."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = builder.load(_address(context, builder, signature, arguments))
        return context.cast(builder, value, array.dtype, signature.return_type)

    widened = types.intp if isinstance(array.dtype, types.Integer) else types.float64
    return widened(array, types.intp), emit


@intrinsic
def add(_: Any, array: Any, position: Any, amount: Any) -> Any:
    """Add to one float64 element."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store(builder.fadd(builder.load(address), arguments[2]), address)

    return types.void(array, types.intp, types.float64), emit


def _prefetcher(locality: int) -> Any:
    @intrinsic
    def fetch(_: Any, array: Any, position: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            address = builder.bitcast(
                _address(context, builder, signature, arguments), cgutils.voidptr_t
            )
            kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
            function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            builder.call(function, [address, _INT(0), _INT(locality), _INT(1)])  # read, data

        return types.void(array, types.intp), emit

    return fetch


prefetch = _prefetcher(3)
"""Ask for an element's cache line. A position outside the array is harmless."""
prefetch_once = _prefetcher(0)
"""The same for what is used once, and so should not push the weights out of the cache."""


@intrinsic
def repeat(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _DOUBLES(ir.Undefined)
        for lane in range(LANES):
            vector = builder.insert_element(vector, arguments[0], _INT(lane))
        return vector

    return _VECTOR(types.float64), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c, d = (builder.extract_element(arguments[0], _INT(lane)) for lane in range(LANES))
        return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))

    return types.float64(_VECTOR), emit


@intrinsic
def is_nonzero(_: Any, vector: Any) -> Any:
    """1 in each lane that is not 0, else 0."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zeros = _DOUBLES([0.0] * LANES)
        differs = builder.fcmp_unordered("!=", arguments[0], zeros)
        return builder.select(differs, _DOUBLES([1.0] * LANES), zeros)

    return _VECTOR(_VECTOR), emit


def _define(operation: Any, instruction: str) -> None:
    @type_callable(operation)
    def infer(_: Any) -> Any:
        return lambda left, right: _VECTOR if left == right == _VECTOR else None

    @lower_builtin(operation, _Vector, _Vector)
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=["contract"])  # allows FMA


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
