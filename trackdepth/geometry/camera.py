"""A pinhole camera with OpenCV's lens distortion."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Camera:
    """Intrinsics in pixels, with pixel centres at whole numbers. `distortion` is in OpenCV's order."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    def resized(self, width: int, height: int) -> "Camera":
        """The same view on another grid of pixels."""
        sx, sy = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        return replace(self, width=width, height=height, fx=self.fx * sx, fy=self.fy * sy, cx=cx, cy=cy)
