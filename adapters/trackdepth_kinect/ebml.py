"""The few Matroska elements that a Kinect recording needs. FFmpeg's own files are refused by libk4arecord."""

import struct

_IDS = {
    "EBML": "1a45dfa3",
    "DocType": "4282",
    "DocTypeVersion": "4287",
    "DocTypeReadVersion": "4285",
    "Void": "ec",
    "Segment": "18538067",
    "SeekHead": "114d9b74",
    "Seek": "4dbb",
    "SeekID": "53ab",
    "SeekPosition": "53ac",
    "Info": "1549a966",
    "TimestampScale": "2ad7b1",
    "Duration": "4489",
    "MuxingApp": "4d80",
    "WritingApp": "5741",
    "Tracks": "1654ae6b",
    "TrackEntry": "ae",
    "TrackNumber": "d7",
    "TrackUID": "73c5",
    "TrackType": "83",
    "Name": "536e",
    "CodecID": "86",
    "CodecPrivate": "63a2",
    "DefaultDuration": "23e383",
    "Video": "e0",
    "PixelWidth": "b0",
    "PixelHeight": "ba",
    "Attachments": "1941a469",
    "AttachedFile": "61a7",
    "FileName": "466e",
    "FileMediaType": "4660",
    "FileData": "465c",
    "FileUID": "46ae",
    "Tags": "1254c367",
    "Tag": "7373",
    "Targets": "63c0",
    "SimpleTag": "67c8",
    "TagName": "45a3",
    "TagString": "4487",
    "Cluster": "1f43b675",
    "Timestamp": "e7",
    "SimpleBlock": "a3",
    "Cues": "1c53bb6b",
    "CuePoint": "bb",
    "CueTime": "b3",
    "CueTrackPositions": "b7",
    "CueTrack": "f7",
    "CueClusterPosition": "f1",
}
_NUMBER_BYTES = 8  # Sizes and numbers always take the most room, so that any can be written again in place.


def element_id(name: str) -> bytes:
    return bytes.fromhex(_IDS[name])


def head(name: str, size: int) -> bytes:
    """What comes before `size` bytes of content."""
    return element_id(name) + b"\x01" + size.to_bytes(_NUMBER_BYTES - 1)


def element(name: str, *children: bytes, **values: bytes | str | int | float) -> bytes:
    """Each keyword is one more child, which comes before `children`."""
    content = b"".join([*(element(key, _encoded(value)) for key, value in values.items()), *children])
    return head(name, len(content)) + content


def void(length: int) -> bytes:
    """Padding that is `length` bytes long in all."""
    return element("Void", bytes(length - len(head("Void", 0))))


def _encoded(value: bytes | str | int | float) -> bytes:
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, float):
        return struct.pack(">d", value)
    return value.to_bytes(_NUMBER_BYTES) if isinstance(value, int) else value
