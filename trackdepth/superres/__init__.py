"""Enlarging depth with DFN, without torch."""

from trackdepth.superres.layout import SCALES
from trackdepth.superres.resolve import super_resolve
from trackdepth.superres.sharpener import Sharpener

__all__ = ["SCALES", "Sharpener", "super_resolve"]
