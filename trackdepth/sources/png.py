"""The plain PNGs that recordings hold, through ISA-L's deflate: about three times as fast as libpng with zlib."""

import struct
from collections.abc import Iterator

import numpy as np
from isal import igzip_lib, isal_zlib

from trackdepth.kernels import kernel

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_CHUNK_HEAD = struct.Struct(">I4s")
_CHECKSUM_BYTES = 4
_GREY, _RGB, _PALETTE = 0, 2, 3
_NONE, _SUB, _UP, _AVERAGE, _PAETH = range(5)  # how a row's bytes are predicted from their neighbours
_LEVEL = 1


def encode_png(pixels: np.ndarray, palette: bytes | None = None) -> bytes:
    """HxW uint8 or uint16, or HxWx3 uint8 RGB. With a `palette` of RGB triples, HxW uint8 are its indices."""
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">")).reshape(len(pixels), -1).view(np.uint8)
    filtered = np.empty((len(rows), 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _UP, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    parts = [_header(pixels.shape, pixels.dtype, has_palette=palette is not None)]
    if palette is not None:
        parts += _chunk(b"PLTE", palette)
    return b"".join([*parts, *_chunk(b"IDAT", isal_zlib.compress(filtered.data, _LEVEL)), *_chunk(b"IEND", b"")])


def decode_png(encoded: bytes, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray | None:
    """None unless `encoded` is a sound PNG of just this shape and type, with no interlacing."""
    if not encoded.startswith(_header(shape, dtype)):
        return None
    height, width, *channels = shape
    pixel_bytes = dtype.itemsize * (channels[0] if channels else 1)
    size = height * (1 + width * pixel_bytes)
    inflater = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_ZLIB)
    try:
        inflated = inflater.decompress(b"".join(_image_data(encoded)), size + 1)
    except igzip_lib.IsalError:  # type: ignore[misc]
        return None
    if len(inflated) != size or not inflater.eof:
        return None
    filtered = np.frombuffer(inflated, np.uint8).reshape(height, -1)
    if filtered[:, 0].max() > _PAETH:
        return None
    rows = _unfiltered(filtered, pixel_bytes)[1:, pixel_bytes:]
    return rows.view(dtype.newbyteorder(">")).astype(dtype).reshape(shape)


def _header(shape: tuple[int, ...], dtype: np.dtype, has_palette: bool = False) -> bytes:
    kind = _PALETTE if has_palette else _RGB if len(shape) == 3 else _GREY
    fields = struct.pack(">IIBB3x", shape[1], shape[0], 8 * dtype.itemsize, kind)
    return b"".join([_SIGNATURE, *_chunk(b"IHDR", fields)])


def _chunk(name: bytes, content: bytes) -> list[bytes]:
    checksum = isal_zlib.crc32(content, isal_zlib.crc32(name))
    return [_CHUNK_HEAD.pack(len(content), name), content, checksum.to_bytes(_CHECKSUM_BYTES)]


def _image_data(encoded: bytes) -> Iterator[memoryview]:
    at = len(_SIGNATURE)
    while at + _CHUNK_HEAD.size <= len(encoded):
        length, name = _CHUNK_HEAD.unpack_from(encoded, at)
        if not name.isalpha():
            return
        at += _CHUNK_HEAD.size
        if name == b"IDAT":
            yield memoryview(encoded)[at : at + length]
        at += length + _CHECKSUM_BYTES


@kernel
def _unfiltered(filtered: np.ndarray, pixel_bytes: int) -> np.ndarray:
    """The rows' bytes, below one row of zeros and right of one pixel of zeros."""
    height, count = filtered.shape[0], filtered.shape[1] - 1
    rows = np.empty((1 + height, pixel_bytes + count), np.uint8)
    rows[0], rows[:, :pixel_bytes] = 0, 0
    for y in range(height):
        kind, change = filtered[y, 0], filtered[y, 1:]
        corner, above, left, row = rows[y], rows[y, pixel_bytes:], rows[y + 1], rows[y + 1, pixel_bytes:]
        if kind == _NONE:
            for x in range(count):
                row[x] = change[x]
        elif kind == _SUB:
            for x in range(count):
                row[x] = change[x] + left[x]
        elif kind == _UP:
            for x in range(count):
                row[x] = change[x] + above[x]
        elif kind == _AVERAGE:
            for x in range(count):
                row[x] = change[x] + (left[x] + above[x]) // 2
        else:
            for x in range(count):
                a, b, c = np.int64(left[x]), np.int64(above[x]), np.int64(corner[x])
                from_a, from_b, from_c = abs(b - c), abs(a - c), abs(a + b - 2 * c)
                nearer = b if from_b <= from_c else c
                row[x] = change[x] + (a if from_a <= min(from_b, from_c) else nearer)
    return rows
