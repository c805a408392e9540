"""Model files, and running them without torch."""

from trackdepth.models.devices import Device, checked_threads, choose_device, has_gpu, require_torch
from trackdepth.models.file import ModelFile, ModelHeader, read_model, shipped_models
from trackdepth.models.runner import Runner, load_runner

__all__ = [
    "Device",
    "ModelFile",
    "ModelHeader",
    "Runner",
    "checked_threads",
    "choose_device",
    "has_gpu",
    "load_runner",
    "read_model",
    "require_torch",
    "shipped_models",
]
