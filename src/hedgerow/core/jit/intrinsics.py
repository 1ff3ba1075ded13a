"""LLVM intrinsics that Numba does not expose."""

from typing import Any

from llvmlite import ir
from numba import int64, void
from numba.core import cgutils
from numba.extending import intrinsic

_PREFETCH_FLAGS = (0, 3, 1)
"""Arguments of ``llvm.prefetch``: read access, highest locality, data cache."""


@intrinsic
def popcount(context: Any, word: Any) -> Any:
    """Return the number of set bits of a signed or unsigned 64-bit integer."""
    return int64(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@intrinsic
def prefetch(context: Any, array: Any, index: Any) -> Any:
    """Start loading the element at a flat `index` of a contiguous `array` into the cache."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        pointer = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], function_type)
        builder.call(function, [pointer, *map(cgutils.int32_t, _PREFETCH_FLAGS)])

    return void(array, int64), generate_code
