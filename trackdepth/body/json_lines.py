"""Bodies as JSON Lines: one line for each frame."""

import json
from collections.abc import Sequence

from trackdepth.body.body import Body

FORMAT_VERSION = 1
_DECIMALS = 4  # a tenth of a millimetre


def to_json_line(timestamp: float, bodies: Sequence[Body]) -> str:
    record = {"version": FORMAT_VERSION, "timestamp": timestamp, "bodies": [_record(body) for body in bodies]}
    return json.dumps(record, separators=(",", ":")) + "\n"


def _record(body: Body) -> dict[str, object]:
    columns = {
        "position": body.positions.round(_DECIMALS).tolist(),
        "velocity": body.velocities.round(_DECIMALS).tolist(),
        "confidence": body.confidences.round(_DECIMALS).tolist(),
        "state": body.states.tolist(),
    }
    if body.orientations_xyzw is not None:
        columns["orientation_xyzw"] = body.orientations_xyzw.round(_DECIMALS).tolist()
    rows = zip(body.names, *columns.values(), strict=True)
    return {"id": body.id, "joints": {name: dict(zip(columns, row, strict=True)) for name, *row in rows}}
