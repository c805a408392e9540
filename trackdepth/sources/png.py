"""Writing PNG through ISA-L's deflate: OpenCV takes four times as long, which is more than predicting the frame."""

import struct

import numpy as np
from isal import isal_zlib

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_GREY, _RGB, _PALETTE = 0, 2, 3
_LESS_THE_ROW_ABOVE = 2  # PNG's filter "Up"
_LEVEL = 1


def encode_png(pixels: np.ndarray, palette: bytes | None = None) -> bytes:
    """HxW uint8 or uint16, or HxWx3 uint8 RGB. With a `palette` of RGB triples, HxW uint8 are its indices."""
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">")).reshape(len(pixels), -1).view(np.uint8)
    filtered = np.empty((len(rows), 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _LESS_THE_ROW_ABOVE, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    kind = _PALETTE if palette else _RGB if pixels.ndim == 3 else _GREY
    header = struct.pack(">IIBB3x", pixels.shape[1], pixels.shape[0], 8 * pixels.itemsize, kind)
    parts = [_SIGNATURE, *_chunk(b"IHDR", header), *(_chunk(b"PLTE", palette) if palette else ())]
    return b"".join([*parts, *_chunk(b"IDAT", isal_zlib.compress(filtered.data, _LEVEL)), *_chunk(b"IEND", b"")])


def _chunk(name: bytes, content: bytes) -> list[bytes]:
    checksum = isal_zlib.crc32(content, isal_zlib.crc32(name))
    return [struct.pack(">I", len(content)), name, content, struct.pack(">I", checksum)]
