"""Building the model files from the networks in Google's older wheel, the last to hold them."""

import subprocess
import sys
import zipfile
from io import BytesIO
from pathlib import Path
from typing import Any

from trackdepth.errors import TrackdepthError
from trackdepth_mediapipe import library
from trackdepth_mediapipe.model_files import HAND, POSE, Model

REQUIREMENT = "mediapipe==0.10.21"
# The wheel is only unzipped, so this one serves on every system.
_ONE_WHEEL = ("--no-deps", "--only-binary=:all:", "--platform=manylinux_2_28_x86_64", "--python-version=3.11")
_NETWORKS = {
    POSE: ("pose_detection/pose_detection", "pose_landmark/pose_landmark_full"),
    HAND: ("palm_detection/palm_detection_full", "hand_landmark/hand_landmark_full"),
}


def fetch_wheel(folder: Path) -> Path:
    """From whichever package index pip is set to use."""
    command = [sys.executable, "-m", "pip", "download", "--quiet", *_ONE_WHEEL, "--dest", str(folder), REQUIREMENT]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode:
        reason = result.stderr.strip().rpartition("\n")[2]
        raise TrackdepthError(f"pip could not fetch {REQUIREMENT} ({reason}). Get that wheel, and pass it as --wheel.")
    return next(folder.glob("*.whl"))


def build_model(model: Model, wheel: Path) -> bytes:
    try:
        with zipfile.ZipFile(wheel) as archive:
            finder, placer = (archive.read(f"mediapipe/modules/{name}.tflite") for name in _NETWORKS[model])
    except (zipfile.BadZipFile, KeyError) as error:
        raise TrackdepthError(
            f"{wheel} does not hold MediaPipe's networks; give the wheel of {REQUIREMENT}."
        ) from error
    content = BytesIO()
    with zipfile.ZipFile(content, "w") as bundle:
        for name, network in zip(
            model.networks, (finder, _described(placer) if model == POSE else placer), strict=True
        ):
            bundle.writestr(zipfile.ZipInfo(name), network)
    return content.getvalue()


def _described(network: bytes) -> bytes:
    """The network with the metadata that the Tasks API insists on: that its input is RGB, divided by 255."""
    tflite = library.load("mediapipe.tasks.metadata.schema_py_generated")
    schema = library.load("mediapipe.tasks.metadata.metadata_schema_py_generated")
    model = tflite.ModelT.InitFromObj(tflite.Model.GetRootAs(network))
    rgb = _table(schema.ImagePropertiesT, colorSpace=schema.ColorSpaceType.RGB)
    scaling = _table(
        schema.ProcessUnitT,
        optionsType=schema.ProcessUnitOptions.NormalizationOptions,
        options=_table(schema.NormalizationOptionsT, mean=[0.0], std=[255.0]),
    )
    image = _table(
        schema.ContentT, contentPropertiesType=schema.ContentProperties.ImageProperties, contentProperties=rgb
    )
    graph = _table(
        schema.SubGraphMetadataT,
        inputTensorMetadata=[_table(schema.TensorMetadataT, content=image, processUnits=[scaling])],
        outputTensorMetadata=[schema.TensorMetadataT() for _ in model.subgraphs[0].outputs],
    )
    metadata = _packed(_table(schema.ModelMetadataT, subgraphMetadata=[graph]), b"M001")
    model.metadata = [
        *(model.metadata or []),
        _table(tflite.MetadataT, name="TFLITE_METADATA", buffer=len(model.buffers)),
    ]
    model.buffers.append(_table(tflite.BufferT, data=list(metadata)))
    return _packed(model, b"TFL3")


def _table(kind: type, **fields: object) -> Any:
    table = kind()
    vars(table).update(fields)
    return table


def _packed(table: Any, identifier: bytes) -> bytes:
    builder = library.load("flatbuffers").Builder()
    builder.Finish(table.Pack(builder), identifier)
    return bytes(builder.Output())
