"""A numba type for eight numbers that move through arithmetic together, in the processor's vector registers.

Most kernels of this engine are recursions that a compiler cannot vectorise within a frame. They give each of eight
frames a lane and read like the scalar algorithm. LLVM maps the type to whatever the processor has (AVX, SSE, NEON).

Inside a kernel, lanes take `+ - * /` with each other and with plain numbers, and the functions below.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 8

Lanes = Any  # for annotating kernels
intrinsic: Callable[..., Any] = extending.intrinsic  # its own annotations count the typing context as an argument
_INDEX = ir.IntType(32)
_FUSABLE = ("contract",)  # a product and a sum may become one instruction; nothing is reordered


class _LanesType(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


def _pack(builder: Any, numbers: list[Any]) -> Any:
    vector = ir.VectorType(numbers[0].type, LANES)(ir.Undefined)
    for lane, number in enumerate(numbers):
        vector = builder.insert_element(vector, number, _INDEX(lane))
    return vector


def _convert(context: Any, builder: Any, value: Any, source: types.Type, target: _LanesType) -> Any:
    if not isinstance(source, _LanesType):
        first = context.get_value_type(target)(ir.Undefined)
        first = builder.insert_element(first, context.cast(builder, value, source, target.dtype), _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))
    if source == target:
        return value
    resize = builder.fpext if target.dtype.bitwidth > source.dtype.bitwidth else builder.fptrunc
    return resize(value, context.get_value_type(target))


def _address(context: Any, builder: Any, kind: types.Array, array: Any, offset: Any, span: int) -> Any:
    """Pointer to `span` elements from flat `offset`. It obeys NUMBA_BOUNDSCHECK, as ordinary indexing does."""
    array = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, offset, array.nitems)
        cgutils.do_boundscheck(context, builder, builder.add(offset, offset.type(span - 1)), array.nitems)
    return builder.gep(array.data, [offset], inbounds=True)


def _lanes_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    offset = builder.mul(arguments[1], arguments[1].type(LANES if kind.ndim > 1 else 1), flags=["nsw"])
    address = _address(context, builder, kind, arguments[0], offset, LANES)
    return builder.bitcast(address, context.get_value_type(_LanesType(kind.dtype)).as_pointer())


def _is_contiguous(array: types.Type) -> bool:
    return isinstance(array, types.Array) and array.layout == "C"


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """load(array, index): a row of a (rows, LANES) array, or the LANES elements of a flat one from `index` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_lanes_address(context, builder, signature, arguments), align=4)

    return (_LanesType(array.dtype)(array, types.intp), emit) if _is_contiguous(array) else None


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """store(array, index, value): the reverse of `load`. The value is lanes of either precision, or one number."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _convert(context, builder, arguments[2], signature.args[2], _LanesType(array.dtype))
        builder.store(vector, _lanes_address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return (types.none(array, types.intp, types.unliteral(value)), emit) if _is_contiguous(array) else None


@intrinsic
def gather(_: Any, array: Any, starts: Any, first: Any, offset: Any) -> Any:
    """gather(array, starts, first, offset): `array[starts[first + lane] + offset]` in each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        positions = _address(context, builder, starts, arguments[1], arguments[2], LANES)
        numbers = []
        for lane in range(LANES):
            position = builder.add(builder.load(builder.gep(positions, [_INDEX(lane)])), arguments[3])
            numbers.append(builder.load(_address(context, builder, array, arguments[0], position, 1)))
        return _pack(builder, numbers)

    usable = _is_contiguous(array) and _is_contiguous(starts) and starts.dtype == types.intp
    return (_LanesType(array.dtype)(array, starts, types.intp, types.intp), emit) if usable else None


def _conversion_to(dtype: types.Float) -> Any:
    def convert(_: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return _convert(context, builder, arguments[0], signature.args[0], signature.return_type)

        return _LanesType(dtype)(types.unliteral(value)), emit

    return intrinsic(convert)


singles = _conversion_to(types.float32)  # singles(value): a number or lanes, as float32 lanes
doubles = _conversion_to(types.float64)


def _larger(builder: Any, left: Any, right: Any, flags: Any = ()) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right, flags=flags)


def _reduction(combine: Callable[..., Any]) -> Any:
    def reduce(_: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vector, width = arguments[0], LANES
            while width := width // 2:
                partners = ir.VectorType(_INDEX, LANES)([lane ^ width for lane in range(LANES)])
                vector = combine(builder, vector, builder.shuffle_vector(vector, vector, partners))
            return builder.extract_element(vector, _INDEX(0))

        return value.dtype(value), emit

    return intrinsic(reduce)


total = _reduction(ir.IRBuilder.fadd)  # total(lanes): their sum
largest = _reduction(_larger)


@intrinsic
def exceeds(_: Any, left: Any, right: Any) -> Any:
    """exceeds(left, right): an integer with bit n set if lane n of `left` is the greater."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", *arguments), ir.IntType(LANES))
        return builder.zext(bits, context.get_value_type(types.intp))

    return (types.intp(left, right), emit) if left == right else None


@intrinsic
def first_lane(_: Any, flags: Any) -> Any:
    """first_lane(flags): the lowest lane whose bit is set."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.intp(types.intp), emit


def larger(left: Lanes, right: Lanes) -> Lanes:
    """The greater of two values in each lane; `right` where either is NaN."""
    raise TypeError("lanes exist only inside kernels")


def _define(operations: tuple[Callable[..., Any], ...], instruction: Callable[..., Any]) -> None:
    def result_type(left: Any, right: Any) -> Any:
        for lanes, other in ((left, right), (right, left)):
            if isinstance(lanes, _LanesType) and (other == lanes or isinstance(other, types.Float | types.Integer)):
                return lanes
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        operands = [_convert(context, builder, value, kind, signature.return_type) for value, kind in pairs]
        return instruction(builder, *operands, flags=_FUSABLE)

    for operation in operations:
        type_callable(operation)(lambda _: result_type)
        for kinds in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
            lower_builtin(operation, *kinds)(emit)


_define((operator.add, operator.iadd), ir.IRBuilder.fadd)
_define((operator.sub, operator.isub), ir.IRBuilder.fsub)
_define((operator.mul, operator.imul), ir.IRBuilder.fmul)
_define((operator.truediv,), ir.IRBuilder.fdiv)
_define((larger,), _larger)
