"""SIMD registers for Numba: a vector of floats with arithmetic, loads and stores.

LLVM's loop vectoriser will not keep a tile of accumulators in registers, so the kernel names them itself.
LLVM maps this type onto whatever registers the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model


def _has_avx512() -> bool:
    if config.CPU_FEATURES is not None:
        return "+avx512f" in config.CPU_FEATURES
    try:
        return bool(binding.get_host_cpu_features().get("avx512f"))
    except RuntimeError:
        return False


WIDTH = 16 if _has_avx512() else 8
BYTES = 4 * WIDTH

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INT32 = ir.IntType(32)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"Lanes{WIDTH}")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


def _shuffled(builder: Any, first: Any, second: Any, order: Any) -> Any:
    order = list(order)
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT32, len(order)), order))


def _as_lanes(context: Any, builder: Any, value: Any, value_type: Any) -> Any:
    if value_type == _LANES:
        return value
    scalar = context.cast(builder, value, value_type, types.float32)
    single = builder.insert_element(ir.Constant(_VECTOR, None), scalar, _INT32(0))
    return _shuffled(builder, single, single, [0] * WIDTH)


def _binary(emit: Callable[[Any, Any, Any], Any]) -> Any:
    """An operation on two sets of lanes. A number stands for lanes that all hold it."""

    def typer(typing_context: Any, first: Any, second: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return emit(builder, *(_as_lanes(context, builder, *each) for each in zip(values, signature.args)))

        return _LANES(first, second), generate

    return intrinsic(typer)


def _define_operator(symbols: tuple[Any, ...], instruction: str) -> None:
    # "contract" lets a product and a sum fuse. Full fast-math would also assume away the NaNs of divergence.
    operation = _binary(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=("contract",)))

    def implementation(first, second):  # type: ignore[no-untyped-def]
        if _LANES in (first, second):
            return lambda first, second: operation(first, second)
        return None

    for symbol in symbols:
        overload(symbol)(implementation)


_define_operator((operator.add, operator.iadd), "fadd")
_define_operator((operator.sub,), "fsub")
_define_operator((operator.mul,), "fmul")
_define_operator((operator.truediv,), "fdiv")


def _copy_sign(builder: Any, magnitude: Any, sign: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.copysign.v{WIDTH}f32")
    return builder.call(function, [magnitude, sign])


copy_sign = _binary(_copy_sign)
larger = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
smaller = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@intrinsic
def zeros(typing_context: Any) -> Any:
    return _LANES(), lambda context, builder, signature, values: ir.Constant(_VECTOR, None)


@intrinsic
def load(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(builder.inttoptr(values[0], _VECTOR.as_pointer()), align=4)

    return _LANES(types.int64), generate


@intrinsic
def repeated(typing_context: Any, address: Any) -> Any:
    """The float at an address, in every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = builder.load(builder.inttoptr(values[0], ir.FloatType().as_pointer()), align=4)
        return _as_lanes(context, builder, value, types.float32)

    return _LANES(types.int64), generate


@intrinsic
def in_turn(typing_context: Any, four: Any) -> Any:
    """Four numbers, repeated in turn over all lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = ir.Constant(_VECTOR, None)
        for place, value in enumerate(cgutils.unpack_tuple(builder, values[0])):
            number = context.cast(builder, value, four[place], types.float32)
            lanes = builder.insert_element(lanes, number, _INT32(place))
        return _shuffled(builder, lanes, lanes, [place % 4 for place in range(WIDTH)])

    return _LANES(four), generate


@intrinsic
def counting_fours(typing_context: Any) -> Any:
    """0, 0, 0, 0, 1, 1, 1, 1 and so on."""
    numbers = ir.Constant(_VECTOR, [float(place // 4) for place in range(WIDTH)])
    return _LANES(), lambda context, builder, signature, values: numbers


@intrinsic
def store(typing_context: Any, address: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[1], builder.inttoptr(values[0], _VECTOR.as_pointer()), align=4)

    return types.void(types.int64, _LANES), generate


@intrinsic
def store_sums(typing_context: Any, address: Any, eight: Any) -> Any:
    """Store the sum of each of eight sets of lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        level = [*cgutils.unpack_tuple(builder, values[1]), *[ir.Constant(_VECTOR, None)] * (WIDTH - 8)]
        # Adding neighbouring lanes of two vectors at once takes a quarter of the steps of separate sums.
        while len(level) > 1:
            level = [
                builder.fadd(*(_shuffled(builder, a, b, range(odd, 2 * WIDTH, 2)) for odd in (0, 1)))
                for a, b in zip(level[::2], level[1::2])
            ]
        sums = _shuffled(builder, level[0], level[0], range(8))
        builder.store(sums, builder.inttoptr(values[0], sums.type.as_pointer()), align=4)

    return types.void(types.int64, eight), generate


@intrinsic
def total(typing_context: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value, width = values[0], WIDTH
        while (width := width // 2) >= 1:
            halves = (_shuffled(builder, value, value, range(start, start + width)) for start in (0, width))
            value = builder.fadd(*halves)
        return builder.extract_element(value, _INT32(0))

    return types.float32(_LANES), generate


@intrinsic
def prefetch(typing_context: Any, address: Any) -> Any:
    """Ask for a cache line that is about to be written."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(values[0], pointer), _INT32(1), _INT32(3), _INT32(1)])

    return types.void(types.int64), generate
