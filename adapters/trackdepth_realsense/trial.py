"""A recording is opened in another process first, since damage can crash the SDK or make it loop with the GIL held."""

import subprocess
import sys
from pathlib import Path

from trackdepth import TrackdepthError

_OPEN = "import sys, pyrealsense2 as rs; rs.context().load_device(sys.argv[1])"
_LEAST_PATIENCE_S = 10.0
_SLOWEST_BYTES_PER_S = 50e6
_ORDINARY_STATUSES = (0, 1)  # After an exception the file is opened all the same, for the SDK's own account of it.


def check_sdk_survives(path: Path) -> None:
    if not Path(sys.executable or "").name.lower().startswith("python"):  # A packaged game would start itself again.
        return
    patience_s = _LEAST_PATIENCE_S + path.stat().st_size / _SLOWEST_BYTES_PER_S
    try:
        trial = subprocess.run([sys.executable, "-P", "-c", _OPEN, path], capture_output=True, timeout=patience_s)
    except subprocess.TimeoutExpired:
        raise TrackdepthError(f"The RealSense SDK hung on {path}, which is damaged. Copy or record it again.") from None
    if trial.returncode not in _ORDINARY_STATUSES:
        raise TrackdepthError(f"The RealSense SDK crashed on {path}, which is damaged. Copy or record it again.")
