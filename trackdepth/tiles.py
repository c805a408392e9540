"""Small square tiles of an image as single values inside kernels.

A tile is one LLVM vector, so arithmetic on it is SIMD on every processor; numba does not vectorise loops this short
by itself. Tiles take + - * / and abs, with each other or with numbers, and `<` and `>` give a tile of ones and zeros.
Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from trackdepth.kernels import inlined

AnyTile = Any  # for annotations: a tile exists only in compiled code
Tiles = tuple[AnyTile, ...]

intrinsic: Any = extending.intrinsic  # its stubs count the typing context as an argument
_FLOAT, _LANE = ir.FloatType(), ir.IntType(32)
_FAST = ("nsz", "arcp", "contract", "reassoc")


class Tile(types.Type):
    def __init__(self, side: int) -> None:
        self.side = side
        self.vector = ir.VectorType(_FLOAT, side * side)
        super().__init__(f"Tile{side}")


@register_model(Tile)
class _TileModel(models.PrimitiveModel):
    def __init__(self, manager: Any, tile: Tile) -> None:
        super().__init__(manager, tile, tile.vector)


def _lanes(builder: Any, first: Any, second: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_LANE, len(lanes)), list(lanes)))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, tile: Tile) -> Any:
    if isinstance(kind, Tile):
        return value
    number = context.cast(builder, value, kind, types.float32)
    vector = builder.insert_element(ir.Constant(tile.vector, ir.Undefined), number, _LANE(0))
    return _lanes(builder, vector, vector, [0] * tile.vector.count)


def _row_pointers(context: Any, builder: Any, kinds: Any, values: Any, side: int) -> list[Any]:
    """Where each row of a tile starts, given an image and the index of the tile's top left pixel."""
    image = context.make_array(kinds[0])(context, builder, values[0])
    items = cgutils.unpack_tuple(builder, values[1])
    index = [context.cast(builder, item, kind, types.intp) for item, kind in zip(items, kinds[1], strict=True)]
    pointers = [cgutils.get_item_pointer(context, builder, kinds[0], image, index)]
    width = cgutils.unpack_tuple(builder, image.shape)[-1]
    while len(pointers) < side:
        pointers.append(builder.gep(pointers[-1], [width]))
    return [builder.bitcast(pointer, ir.VectorType(_FLOAT, side).as_pointer()) for pointer in pointers]


def _load(context: Any, builder: Any, signature: Any, values: Any, side: int) -> Any:
    parts = [builder.load(row, align=4) for row in _row_pointers(context, builder, signature.args, values, side)]
    while len(parts) > 1:
        joined = range(2 * parts[0].type.count)
        parts = [_lanes(builder, a, b, joined) for a, b in zip(parts[::2], parts[1::2], strict=True)]
    return parts[0]


def _is_image(image: Any, dtype: Any = types.float32) -> bool:
    return bool(image.dtype == dtype and image.layout == "C")


def _loader(side: int) -> Any:
    @intrinsic
    def load(_: Any, image: Any, index: Any) -> Any:
        return (Tile(side)(image, index), partial(_load, side=side)) if _is_image(image) else None

    return load


tile4, tile8 = _loader(4), _loader(8)  # tile4(image, (y, x)) or tile4(planes, (plane, y, x))


@intrinsic
def color_tile(_: Any, image: Any, index: Any) -> Any:
    """The 16 bytes of 2x2 pixels of a uint32 RGBA image."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pixels = builder.bitcast(_load(context, builder, signature, values, 2), ir.VectorType(ir.IntType(8), 16))
        return builder.uitofp(pixels, signature.return_type.vector)

    return (Tile(4)(image, index), emit) if _is_image(image, types.uint32) else None


@intrinsic
def store(_: Any, image: Any, index: Any, tile: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for row, pointer in enumerate(_row_pointers(context, builder, signature.args, values, tile.side)):
            lanes = range(row * tile.side, (row + 1) * tile.side)
            builder.store(_lanes(builder, values[2], values[2], lanes), pointer, align=4)

    return (types.none(image, index, tile), emit) if _is_image(image) else None


def _elementwise(combine: Callable[..., Any]) -> Any:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        tile = a if isinstance(a, Tile) else b

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(values, signature.args, strict=True)
            return combine(builder, *(_as_vector(context, builder, value, kind, tile) for value, kind in pairs))

        return tile(a, b), emit

    return apply


def _reduction(combine: Callable[..., Any]) -> Any:
    @intrinsic
    def reduce(_: Any, tile: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            vector = values[0]
            while (half := vector.type.count // 2) > 0:
                low, high = (_lanes(builder, vector, vector, range(start, start + half)) for start in (0, half))
                vector = combine(builder, low, high)
            return builder.extract_element(vector, _LANE(0))

        return types.float32(tile), emit

    return reduce


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=_FAST)


def _keeping(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _less(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a.type([1.0] * a.type.count), a.type(None))


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags, a, b = (_as_vector(context, builder, *pair, mask) for pair in zip(values, signature.args, strict=True))
        return builder.select(builder.fcmp_ordered(">", flags, flags.type(None)), a, b)

    return mask(mask, chosen, otherwise), emit


minimum, maximum = _elementwise(_keeping("<")), _elementwise(_keeping(">"))
total, lowest, highest = _reduction(_arithmetic("fadd")), _reduction(_keeping("<")), _reduction(_keeping(">"))


def _define(operation: Any, combine: Callable[..., Any]) -> None:
    apply = _elementwise(combine)

    @overload(operation)
    def implement(a, b):  # type: ignore[no-untyped-def]  # numba wants the lambda's exact signature
        return (lambda a, b: apply(a, b)) if isinstance(a, Tile) or isinstance(b, Tile) else None


_define(operator.add, _arithmetic("fadd"))
_define(operator.sub, _arithmetic("fsub"))
_define(operator.mul, _arithmetic("fmul"))
_define(operator.truediv, _arithmetic("fdiv"))
_define(operator.lt, _less)
_define(operator.gt, lambda builder, a, b: _less(builder, b, a))


@overload(abs)
def _abs(tile):  # type: ignore[no-untyped-def]
    return (lambda tile: maximum(tile, 0 - tile)) if isinstance(tile, Tile) else None


@inlined
def between(start: AnyTile, end: AnyTile, share: float) -> AnyTile:
    return start + (end - start) * share
