"""`trackdepth vos evaluate`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from trackdepth.cli.engine_options import DeviceOption
from trackdepth.cli.output import JsonOption, note, print_json, print_table, progress
from trackdepth.errors import TrackdepthError
from trackdepth_vos.cli.options import DetailOption, MasksOption, ModelOption, TwoSidedOption
from trackdepth_vos.datasets import find_clips, image_folders, masks_root
from trackdepth_vos.evaluation import score_propagation, score_saved
from trackdepth_vos.mask_files import MaskFiles
from trackdepth_vos.propagator import DEFAULT_DETAIL, MaskPropagator
from trackdepth_vos.scores import Score

Scores = dict[str, dict[int, Score]]  # by clip and by object


def evaluate(
    source: Annotated[Path, Argument(help="A DAVIS folder or a clip; with RESULTS, its true masks are enough.")],
    results: Annotated[Path | None, Argument(help="Saved masks to score. Without them, propagation is scored.")] = None,
    masks: MasksOption = None,
    every: Annotated[int, Option(min=2, help="Every Nth true mask is a keyframe, and the others are scored.")] = 5,
    two_sided: TwoSidedOption = False,
    all_frames: Annotated[bool, Option("--all-frames", help="Score the first and last of RESULTS too.")] = False,
    model: ModelOption = "refiner",
    detail: DetailOption = DEFAULT_DETAIL,
    device: DeviceOption = "auto",
    json: JsonOption = False,
) -> None:
    """Score masks against true ones.

    The scores are region overlap J and boundary match F, each from 0 to 1.
    """
    if results is not None:
        pairs = _paired_folders(results, masks or source)
        scores = {
            name: score_saved(*pairs[name], skip_ends=not all_frames) for name in progress(pairs, "Scoring", len(pairs))
        }
    else:
        clips, propagator, scores = find_clips(source, masks), MaskPropagator(model, detail=detail, device=device), {}
        for clip in progress(clips, "Scoring", len(clips)):
            frames = ((frame.rgb, mask) for _, frame, mask in clip.labelled(MaskFiles()))
            scores[clip.name] = score_propagation(frames, propagator, every=every, two_sided=two_sided)
    _report(scores, json)


def _paired_folders(results: Path, truths: Path) -> dict[str, tuple[Path, Path]]:
    """For each clip among the results, its folder there and among the true masks."""
    for path in (results, truths):
        if not path.is_dir():
            raise TrackdepthError(f"There is no folder {path}. Give a folder of masks, or one for each clip.")
    saved, true = (
        {name or folder.resolve().name: folder for name, folder in image_folders(masks_root(root)).items()}
        for root in (results, truths)
    )
    if len(saved) == len(true) == 1:
        saved = dict(zip(true, saved.values(), strict=True))
    if unknown := sorted(saved.keys() - true.keys()):
        raise TrackdepthError(f"{truths} has no true masks for {', '.join(unknown[:5])}. Give the true masks first.")
    if unscored := len(true) - len(saved):
        note(f"{results} has no masks for {unscored} of the {len(true)} clips, which are left out of the mean.")
    return {name: (folder, true[name]) for name, folder in saved.items()}


def _report(scores: Scores, json: bool) -> None:
    every_object = [score for objects in scores.values() for score in objects.values()]
    if not every_object:
        raise TrackdepthError("No frame with an object is left to score. Give true masks for more frames.")
    if json:
        clips = {name: {id_: _means([score]) for id_, score in objects.items()} for name, objects in scores.items()}
        print_json(_means(every_object) | {"clips": clips})
        return
    rows = [(name, str(id_), [score]) for name, objects in scores.items() for id_, score in objects.items()]
    cells = [
        (name, id_, *(f"{value:.3f}" for value in _means(chosen).values()))
        for name, id_, chosen in [*rows, ("mean", "", every_object)]
    ]
    print_table(("Clip", "Object", "J", "F", "J&F"), cells)


def _means(scores: Iterable[Score]) -> dict[str, float]:
    j, f = np.mean([(score.j, score.f) for score in scores], axis=0).tolist()
    return {"J": j, "F": f, "J&F": (j + f) / 2}
