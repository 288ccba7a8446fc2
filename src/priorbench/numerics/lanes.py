"""Eight doubles as one value, so that short rows are vectorised too.

LLVM's own vectoriser spends more on loop set-up than on work at the sizes of a typical fit. It
maps this type to whatever registers the processor has.
"""

from typing import Any

from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

LANES = 8
ONE_REGISTER = binding.get_host_cpu_features().get("avx512f", False)
# Callers omit the first argument, which a type checker cannot know.
intrinsic: Any = extending.intrinsic
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="priorbench.lanes")


_LANES_TYPE = _Lanes()


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
    return cgutils.get_item_pointer(context, builder, signature.args[0], matrix, arguments[1:3])


def _broadcast(builder: Any, scalar: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def entry(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column], without the test for negative indices."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments))

    return types.float64(matrix, types.intp, types.intp), emit


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=8)

    return _LANES_TYPE(matrix, types.intp, types.intp), emit


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[3], builder.bitcast(address, _VECTOR.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.none(matrix, types.intp, types.intp, _LANES_TYPE), emit


@intrinsic
def times(_: Any, factor: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fmul(_broadcast(builder, arguments[0]), arguments[1])

    return _LANES_TYPE(types.float64, _LANES_TYPE), emit


@intrinsic
def minus_product(_: Any, total: Any, factor: Any, values: Any) -> Any:
    """total - factor * values."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = builder.fmul(_broadcast(builder, arguments[1]), arguments[2], flags=["contract"])
        return builder.fsub(arguments[0], product, flags=["contract"])

    return _LANES_TYPE(_LANES_TYPE, types.float64, _LANES_TYPE), emit
