"""How closely calibration recovers a known rig from rendered, noisy checkerboards.

python -m benchmarks.calibration
"""

import numpy as np

from tests.geometry.boards import BOARD, RIG, rendered_shots, rig_errors
from trackdepth.geometry.calibration import calibrate_rig
from trackdepth.geometry.checkerboard import BoardView

SEEDS = range(8)
VIEWS = 20
COLUMNS = ("reprojection px", "intrinsics px", "registration px", "translation mm", "rotation degrees")


def main() -> None:
    rows = []
    for seed in SEEDS:
        found = [(BOARD.find(ir), BOARD.find(rgb)) for ir, _, rgb in rendered_shots(VIEWS, seed)]
        views = [
            BoardView(str(number), ir, color, RIG.depth.size, RIG.color.size)
            for number, (ir, color) in enumerate(found)
            if ir is not None and color is not None
        ]
        result = calibrate_rig(views, BOARD)
        gaps = result.rig.color.matrix - RIG.color.matrix, result.rig.depth.matrix - RIG.depth.matrix
        rows.append((result.reprojection_error_px, np.abs(gaps).max(), *rig_errors(result.rig)))
    print(f"{len(SEEDS)} sets of {VIEWS} views, both lenses unknown")
    for name, errors in zip(COLUMNS, np.transpose(rows), strict=True):
        print(f"{name:18} mean {errors.mean():.3f}  worst {errors.max():.3f}")


if __name__ == "__main__":
    main()
