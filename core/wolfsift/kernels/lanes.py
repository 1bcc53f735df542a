"""A vector of float lanes for numba kernels: float32, unless it is loaded from an array of float64.

numba does not vectorise a running top-k by itself. These wrappers emit LLVM's portable vector operations,
so the kernels stay in Python and run on any processor. No result depends on the number of lanes.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import llvmlite.binding
import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from wolfsift.arrays import Singles

_FEATURES = config.CPU_FEATURES
if _FEATURES is None:
    _FEATURES = llvmlite.binding.get_host_cpu_features().flatten()
LANES = 16 if "+avx512f" in _FEATURES else 8

Lanes = Any
"""In annotations, a vector of LANES floats. It exists only inside compiled code."""

_INDEX = ir.IntType(32)


class _LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


_lanes = _LanesType(types.float32)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, ir.VectorType(manager.lookup(numba_type.dtype).get_value_type(), LANES))


def padded(count: int) -> int:
    """`count` rounded up to whole vectors."""
    return -(-count // LANES) * LANES


def aligned_zeros(*shape: int) -> Singles:
    """An array that starts on a cache line, as a vector that straddles two takes twice as long to load."""
    size = math.prod(shape)
    spare = np.zeros(size + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + size].reshape(shape)


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [offset])


def _as_vector(builder: Any, address: Any) -> Any:
    return builder.bitcast(address, ir.VectorType(address.type.pointee, LANES).as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INDEX, LANES), picks))


def _repeat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined), value, _INDEX(0))
    return _shuffle(builder, first, first, [0] * LANES)


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    """`value` in every lane."""
    return _lanes(types.float32), lambda context, builder, signature, args: _repeat(builder, args[0])


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    """The LANES floats from a flat offset in a contiguous array. Bounds are not checked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_as_vector(builder, _address(context, builder, array, *args)), align=4)

    return _LanesType(array.dtype)(array, types.intp), emit


@intrinsic
def broadcast(typing: Any, array: Any, offset: Any) -> Any:
    """The float at a flat offset, in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _repeat(builder, builder.load(_address(context, builder, array, *args)))

    return _LanesType(array.dtype)(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, offset: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _as_vector(builder, _address(context, builder, array, *args[:2])), align=4)

    return types.void(array, types.intp, _LanesType(array.dtype)), emit


@intrinsic
def transpose(typing: Any, array: Any, source: Any, target: Any) -> Any:
    """Copy the square of LANES vectors at `source` to `target`, transposed."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source, target = (_as_vector(builder, _address(context, builder, array, args[0], at)) for at in args[1:])
        rows = [builder.load(builder.gep(source, [_INDEX(row)]), align=4) for row in range(LANES)]
        half = LANES // 2
        interleaved = [lane // 2 + lane % 2 * LANES for lane in range(2 * LANES)]
        # A perfect shuffle rotates the bits of each element's index, so log2(LANES) swap row and column.
        for _ in range(half.bit_length()):
            rows = [
                _shuffle(builder, rows[row], rows[row + half], picks)
                for row in range(half)
                for picks in (interleaved[:LANES], interleaved[LANES:])
            ]
        for row, vector in enumerate(rows):
            builder.store(vector, builder.gep(target, [_INDEX(row)]), align=4)

    return types.void(array, types.intp, types.intp), emit


@intrinsic
def multiply_add(typing: Any, first: Any, second: Any, addend: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind, name = ir.FunctionType(args[0].type, [args[0].type] * 3), f"llvm.fmuladd.v{LANES}f{first.dtype.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return first(first, first, first), emit


def _chooser(comparison: str) -> Any:
    """`choose(left, right, yes, no)` takes `yes` in the lanes where the comparison holds."""

    @intrinsic
    def choose(typing: Any, left: Any, right: Any, yes: Any, no: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.select(builder.fcmp_ordered(comparison, *args[:2]), *args[2:])

        return _lanes(_lanes, _lanes, _lanes, _lanes), emit

    return choose


where_less = _chooser("<")
where_equal = _chooser("==")


@intrinsic
def any_less(typing: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", *args), ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, ir.IntType(LANES)(0))

    return types.boolean(_lanes, _lanes), emit


@intrinsic
def pack_flags(typing: Any, flags: Any, offset: Any) -> Any:
    """The 64 booleans from an offset, as the bits of one word."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.VectorType(ir.IntType(8), 64)
        vector = builder.load(builder.bitcast(_address(context, builder, flags, *args), kind.as_pointer()), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", vector, ir.Constant(kind, None)), ir.IntType(64))

    return types.int64(flags, types.intp), emit


def _define(python_operator: Callable[[Any, Any], Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        return left(left, left), lambda context, builder, _, args: getattr(builder, instruction)(*args)

    @overload(python_operator)
    def _on_lanes(left, right):  # type: ignore[no-untyped-def]  # numba compares this signature with the lambda's
        return (lambda left, right: apply(left, right)) if isinstance(left, _LanesType) and left == right else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
