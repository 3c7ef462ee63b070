"""A SIMD vector type for Numba: `WIDTH` float32 lanes with arithmetic, loads and stores.

LLVM's loop vectoriser will not keep a tile of accumulators in registers, so the kernels name the vectors themselves.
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
    """Return whether Numba compiles for a processor with AVX-512."""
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
    """The Numba type of a SIMD vector."""

    def __init__(self) -> None:
        super().__init__(name=f"Lanes{WIDTH}")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    """The data model that represents a SIMD vector as an LLVM vector of floats."""

    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


def _shuffle(builder: Any, first: Any, second: Any, order: Any) -> Any:
    """Emit an LLVM shuffle that picks the lanes numbered in `order` from two vectors."""
    order = list(order)
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT32, len(order)), order))


def _as_lanes(context: Any, builder: Any, value: Any, value_type: Any) -> Any:
    """Return an LLVM value as a SIMD vector, emitting a broadcast to all lanes if it is a scalar."""
    if value_type == _LANES:
        return value
    scalar = context.cast(builder, value, value_type, types.float32)
    single = builder.insert_element(ir.Constant(_VECTOR, None), scalar, _INT32(0))
    return _shuffle(builder, single, single, [0] * WIDTH)


def _binary(emit: Callable[[Any, Any, Any], Any]) -> Any:
    """Make a Numba intrinsic of two SIMD vectors from `emit`, which builds the LLVM instruction.

    A scalar argument is broadcast to all lanes.
    """

    def typer(typing_context: Any, first: Any, second: Any) -> Any:
        """Return the intrinsic's signature and its code generator."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            """Convert both arguments to SIMD vectors, and emit the operation on them."""
            return emit(builder, *(_as_lanes(context, builder, *each) for each in zip(values, signature.args)))

        return _LANES(first, second), generate

    return intrinsic(typer)


def _define_operator(symbols: tuple[Any, ...], instruction: str) -> None:
    """Overload the Python operators in `symbols` for SIMD vectors, with the named LLVM instruction."""
    # "contract" lets a product and a sum fuse. Full fast-math would also assume away the NaNs of divergence.
    operation = _binary(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=("contract",)))

    def implementation(first, second):  # type: ignore[no-untyped-def]
        """Return the operator's implementation if either argument type is a SIMD vector, or else None."""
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
    """Emit a call of LLVM's `copysign`, which gives each lane of `magnitude` the sign of that lane of `sign`."""
    signature = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.copysign.v{WIDTH}f32")
    return builder.call(function, [magnitude, sign])


copy_sign = _binary(_copy_sign)
maximum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
minimum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@intrinsic
def zeros(typing_context: Any) -> Any:
    """Return a SIMD vector of zeros."""
    return _LANES(), lambda context, builder, signature, values: ir.Constant(_VECTOR, None)


@intrinsic
def load(typing_context: Any, address: Any) -> Any:
    """Load a SIMD vector from a memory address."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        """Emit the load of a vector from an integer address."""
        return builder.load(builder.inttoptr(values[0], _VECTOR.as_pointer()), align=4)

    return _LANES(types.int64), generate


@intrinsic
def load_broadcast(typing_context: Any, address: Any) -> Any:
    """Load the float at a memory address into every lane of a SIMD vector."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        """Emit the load of one float and its broadcast to all lanes."""
        value = builder.load(builder.inttoptr(values[0], ir.FloatType().as_pointer()), align=4)
        return _as_lanes(context, builder, value, types.float32)

    return _LANES(types.int64), generate


@intrinsic
def repeat_four(typing_context: Any, four: Any) -> Any:
    """Return a SIMD vector that repeats a tuple of four numbers: a, b, c, d, a, b, c, d and so on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        """Emit code that casts the four numbers to float32 and repeats them over all lanes."""
        lanes = ir.Constant(_VECTOR, None)
        for place, value in enumerate(cgutils.unpack_tuple(builder, values[0])):
            number = context.cast(builder, value, four[place], types.float32)
            lanes = builder.insert_element(lanes, number, _INT32(place))
        return _shuffle(builder, lanes, lanes, [place % 4 for place in range(WIDTH)])

    return _LANES(four), generate


@intrinsic
def column_indices(typing_context: Any) -> Any:
    """Return the constant SIMD vector 0, 0, 0, 0, 1, 1, 1, 1 and so on."""
    numbers = ir.Constant(_VECTOR, [float(place // 4) for place in range(WIDTH)])
    return _LANES(), lambda context, builder, signature, values: numbers


@intrinsic
def store(typing_context: Any, address: Any, value: Any) -> Any:
    """Store a SIMD vector at a memory address."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        """Emit the store of a vector at an integer address."""
        builder.store(values[1], builder.inttoptr(values[0], _VECTOR.as_pointer()), align=4)

    return types.void(types.int64, _LANES), generate


@intrinsic
def store_sums(typing_context: Any, address: Any, eight: Any) -> Any:
    """Sum the lanes of each of eight SIMD vectors, and store the eight sums at a memory address."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        """Emit the shuffles and additions that reduce eight vectors to eight sums, and the store of the sums."""
        level = [*cgutils.unpack_tuple(builder, values[1]), *[ir.Constant(_VECTOR, None)] * (WIDTH - 8)]
        # Adding neighbouring lanes of two vectors at once takes a quarter of the steps of separate sums.
        while len(level) > 1:
            level = [
                builder.fadd(*(_shuffle(builder, a, b, range(odd, 2 * WIDTH, 2)) for odd in (0, 1)))
                for a, b in zip(level[::2], level[1::2])
            ]
        sums = _shuffle(builder, level[0], level[0], range(8))
        builder.store(sums, builder.inttoptr(values[0], sums.type.as_pointer()), align=4)

    return types.void(types.int64, eight), generate


@intrinsic
def total(typing_context: Any, lanes: Any) -> Any:
    """Return the sum of a SIMD vector's lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        """Emit code that adds a vector's two halves repeatedly, until one number is left."""
        value, width = values[0], WIDTH
        while (width := width // 2) >= 1:
            halves = (_shuffle(builder, value, value, range(start, start + width)) for start in (0, width))
            value = builder.fadd(*halves)
        return builder.extract_element(value, _INT32(0))

    return types.float32(_LANES), generate


@intrinsic
def prefetch(typing_context: Any, address: Any) -> Any:
    """Prefetch the cache line at a memory address, for writing."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        """Emit a call of LLVM's prefetch intrinsic on an integer address."""
        pointer = ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(values[0], pointer), _INT32(1), _INT32(3), _INT32(1)])

    return types.void(types.int64), generate
