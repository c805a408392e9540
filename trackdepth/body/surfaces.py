"""Which surface of a depth image each joint lies under, if any: decided for the whole skeleton at once.

Round a landmark there may be the limb, the wall behind it and another limb in front. Each joint scores every depth on a
ladder of them, each bone scores every step between two rungs, and dynamic programming finds the best skeleton.
"""

import numpy as np

from trackdepth.body.anatomy import Anatomy
from trackdepth.body.bones import Belief
from trackdepth.kernels import inlined, kernel

RUNGS = 160
_SAMPLES_FROM_CENTRE = 5
_SEARCH_M, _SEARCH_PER_INSET, _LEAST_SEARCH_PX = 0.02, 0.25, 2.0
_TOLERANCE_M, _TOLERANCE_PER_INSET = 0.01, 0.2
# How likely a depth is, against one right under a surface that fills the search.
_IF_COVERED, _IF_COVERED_AND_UNSEEN, _IF_IN_HOLE, _IF_IN_THE_AIR = 0.03, 0.6, 0.1, 0.004
_BEHIND_NEARER_SURFACE = 0.3
_LARGEST_SURPRISE = 3.0  # an expected depth may be plain wrong, so it costs no more than this to leave it
_TRUNK_SPREAD_M = 0.2
_LONGEST_STRETCH = 1.2  # of a bone


def find_surfaces(
    depth: np.ndarray,
    pixels: np.ndarray,
    focal_px: float,
    rays: np.ndarray,
    anatomy: Anatomy,
    confidences: np.ndarray,
    beliefs: tuple[Belief, Belief, Belief],
    ladder: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each joint's depth, and the share of the pixels round it that see it: 0 if it is hidden or in a hole.

    `pixels` and `focal_px` are the depth image's. The beliefs are those that `fit_depths` takes.
    """
    (expected, steps, lengths), insets_m, middle_m = beliefs, anatomy.insets_m, ladder[RUNGS // 2]
    shares, sums, holes = _sample_surfaces(depth, pixels, focal_px / middle_m, insets_m, ladder)
    costs = _depth_costs(shares, holes, insets_m, confidences, expected, ladder)
    # The trunk stays near where it was seen or is expected. Or landmarks that slip off the person would fit the wall.
    strayed_m = np.minimum(np.abs(ladder - middle_m), np.abs(ladder - expected.values[anatomy.is_trunk, None]))
    costs[anatomy.is_trunk] += 0.5 * (strayed_m / _TRUNK_SPREAD_M) ** 2
    rungs = _best_rungs(costs, anatomy.parents, rays, steps, lengths, ladder)
    return _read_rungs(shares, sums, holes, insets_m, confidences, rungs, ladder)


@kernel
def _sample_surfaces(
    depth: np.ndarray, pixels: np.ndarray, pixels_per_m: float, insets_m: np.ndarray, ladder: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each joint and rung: the share of the nearby pixels that put the joint there, and their weighted sum.

    Pixels nearer than the ladder count on rung 0. The third array is each joint's share of holes.
    """
    shares, sums = np.zeros((len(pixels), RUNGS), np.float32), np.zeros((len(pixels), RUNGS), np.float32)
    holes = np.zeros(len(pixels))
    across = np.arange(-_SAMPLES_FROM_CENTRE, _SAMPLES_FROM_CENTRE + 1) / _SAMPLES_FROM_CENTRE
    falloff = np.exp(-2 * across**2)
    falloff /= falloff.sum()
    for joint in range(len(pixels)):
        radius = max((_SEARCH_M + _SEARCH_PER_INSET * insets_m[joint]) * pixels_per_m, _LEAST_SEARCH_PX)
        for down in range(len(across)):
            for right in range(len(across)):
                x, y = pixels[joint, 0] + radius * across[right] + 0.5, pixels[joint, 1] + radius * across[down] + 0.5
                reading = depth[int(y), int(x)] if 0 <= x < depth.shape[1] and 0 <= y < depth.shape[0] else 0.0
                weight, z = falloff[down] * falloff[right], reading + insets_m[joint]
                rung = max(int((z - ladder[0]) / (ladder[1] - ladder[0]) + 0.5), 0)
                if reading <= 0:
                    holes[joint] += weight
                elif rung < RUNGS:
                    shares[joint, rung] += weight
                    sums[joint, rung] += weight * z
    return shares, sums, holes


@inlined
def _reach(inset_m: float, ladder: np.ndarray) -> int:
    """How many rungs either way count as the same surface."""
    return int((_TOLERANCE_M + _TOLERANCE_PER_INSET * inset_m) / (ladder[1] - ladder[0])) + 1


@inlined
def _likelihoods(on: float, nearer: float, holes: float, confidence: float) -> tuple[float, float]:
    """Of a joint being seen at a depth, and of being there unseen, from the shares of pixels on it and nearer."""
    seen = confidence * np.sqrt(max(on, 0.0)) * max(1 - 2 * nearer, _BEHIND_NEARER_SURFACE)
    covered = nearer * (_IF_COVERED + _IF_COVERED_AND_UNSEEN * (1 - confidence))
    return seen, covered + _IF_IN_HOLE * holes**2 + _IF_IN_THE_AIR


@kernel
def _depth_costs(
    shares: np.ndarray,
    holes: np.ndarray,
    insets_m: np.ndarray,
    confidences: np.ndarray,
    expected: Belief,
    ladder: np.ndarray,
) -> np.ndarray:
    """For each joint and rung, the negative log likelihood."""
    costs = np.empty_like(shares)
    for joint in range(len(shares)):
        reach, total = _reach(insets_m[joint], ladder), np.cumsum(shares[joint])
        last_likelihood = cost = -1.0
        for rung in range(RUNGS):
            nearer = total[max(rung - reach - 1, 0)]
            on = total[min(rung + reach, RUNGS - 1)] - nearer
            seen, unseen = _likelihoods(on, nearer, holes[joint], confidences[joint])
            if seen + unseen != last_likelihood:
                last_likelihood, cost = seen + unseen, -np.log(seen + unseen)
            surprise = 0.5 * expected.weights[joint] * (ladder[rung] - expected.values[joint]) ** 2
            costs[joint, rung] = cost + surprise * _LARGEST_SURPRISE / (surprise + _LARGEST_SURPRISE)
    return costs


@kernel
def _best_rungs(
    costs: np.ndarray, parents: np.ndarray, rays: np.ndarray, steps: Belief, lengths: Belief, ladder: np.ndarray
) -> np.ndarray:
    """The rung for each joint with the least total cost, bones included."""
    count, spacing, middle = len(costs), ladder[1] - ladder[0], ladder[RUNGS // 2]
    totals, bone_costs = costs.copy(), np.full((count, 2 * RUNGS), np.inf, np.float32)
    for joint in range(count - 1, 0, -1):
        parent = parents[joint]
        across_x, across_y = (rays[joint, 0] - rays[parent, 0]) * middle, (rays[joint, 1] - rays[parent, 1]) * middle
        best = np.full(RUNGS, np.inf, np.float32)
        longest_step = _LONGEST_STRETCH * lengths.values[joint] + 3 / np.sqrt(steps.weights[joint])
        reach = min(int(longest_step / spacing) + 2, RUNGS - 1)
        for shift in range(-reach, reach + 1):
            step = shift * spacing
            length = np.sqrt(
                (across_x + rays[joint, 0] * step) ** 2 + (across_y + rays[joint, 1] * step) ** 2 + step**2
            )
            cost = np.float32(
                _misfit(step - steps.values[joint], steps.weights[joint], spacing)
                + _misfit(length - lengths.values[joint], lengths.weights[joint], spacing)
            )
            bone_costs[joint, RUNGS + shift] = cost
            above, below = best[max(-shift, 0) :], totals[joint, max(shift, 0) :]
            for rung in range(RUNGS - abs(shift)):
                above[rung] = above[rung] if above[rung] < below[rung] + cost else below[rung] + cost
        totals[parent] += best
    rungs = np.full(count, totals[0].argmin())
    for joint in range(1, count):
        first = RUNGS - rungs[parents[joint]]
        rungs[joint] = (totals[joint] + bone_costs[joint, first : first + RUNGS]).argmin()
    return rungs


@inlined
def _misfit(error: float, weight: float, spacing: float) -> float:
    """Quadratic at first, then linear, since landmarks are sometimes far off. A rung's spacing is forgiven."""
    return 2 * np.sqrt(1 + 0.5 * error**2 * weight / (1 + weight * spacing**2 / 4))


@kernel
def _read_rungs(
    shares: np.ndarray,
    sums: np.ndarray,
    holes: np.ndarray,
    insets_m: np.ndarray,
    confidences: np.ndarray,
    rungs: np.ndarray,
    ladder: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """A joint that is seen gets a depth finer than a rung."""
    depths, support = ladder[rungs], np.zeros(len(rungs))
    for joint, rung in enumerate(rungs):
        reach = _reach(insets_m[joint], ladder)
        first, last = max(rung - reach, 1), rung + reach + 1
        on = shares[joint, first:last].sum()
        seen, unseen = _likelihoods(on, shares[joint, :first].sum(), holes[joint], confidences[joint])
        if seen > unseen:
            depths[joint], support[joint] = sums[joint, first:last].sum() / on, on
    return depths, support
