"""Who is who: which of the people already known a sighting is of."""

from collections.abc import Callable, Iterable

import numpy as np

from trackdepth.body.detector import MetricJoints
from trackdepth.body.person import Person
from trackdepth.body.sighting import Sighting
from trackdepth.geometry.camera import Camera

# Each of these differences costs 1.
_PLACE_M, _DISTANCE_M, _COLOR_LEVELS = 0.5, 1.0, 30.0
_OTHER_HAND_COST = 0.3
_MOST_COST_TO_FOLLOW, _MOST_COST_TO_RECOGNISE = 2.0, 1.25
_RETURNING_PLACE_COST = 0.25  # at most: someone who has been away may come back anywhere


def match_followed(sightings: Iterable[Sighting], people: Iterable[Person], camera: Camera) -> dict[Sighting, Person]:
    """By where each person is expected, with their look to settle doubt."""

    def cost(sighting: Sighting, person: Person) -> float:
        return _place_cost(sighting, person, camera) + min(_look_cost(sighting, person), 1.0)

    return _cheapest_pairs(sightings, people, cost, _MOST_COST_TO_FOLLOW)


def match_returning(sightings: Iterable[Sighting], people: Iterable[Person], camera: Camera) -> dict[Sighting, Person]:
    """By each person's look, with their last place to settle doubt."""

    def cost(sighting: Sighting, person: Person) -> float:
        place = _place_cost(sighting, person, camera)
        return _look_cost(sighting, person) + _RETURNING_PLACE_COST * place / (1 + place)

    return _cheapest_pairs(sightings, people, cost, _MOST_COST_TO_RECOGNISE)


def own_id(sighting: Sighting) -> int | None:
    """The id that the detector gave, if it gives any."""
    return sighting.found.id if isinstance(sighting.found, MetricJoints) else None


def _cheapest_pairs(
    sightings: Iterable[Sighting], people: Iterable[Person], cost: Callable[[Sighting, Person], float], most: float
) -> dict[Sighting, Person]:
    people = list(people)
    offers = [
        (cost(sighting, person) if own_id(sighting) is None else 0.0, sighting, person)
        for sighting in sightings
        for person in people
        if own_id(sighting) in (None, person.id)
    ]
    matches: dict[Sighting, Person] = {}
    for price, sighting, person in sorted(offers, key=lambda offer: offer[0]):
        if price < most and sighting not in matches and person not in matches.values():
            matches[sighting] = person
    return matches


def _place_cost(sighting: Sighting, person: Person, camera: Camera) -> float:
    offsets_px = np.hypot(*(sighting.points[:, :2] - person.pixels_at(sighting.timestamp)).T)
    offset_m = _middle(offsets_px[~person.anatomy.is_finger]) * sighting.distance_m / camera.fx
    return offset_m / _PLACE_M + abs(sighting.distance_m - person.latest.distance_m) / _DISTANCE_M


def _look_cost(sighting: Sighting, person: Person) -> float:
    levels = _middle(np.abs(sighting.colors - person.colors).mean(axis=1))
    return levels / _COLOR_LEVELS + _OTHER_HAND_COST * (sighting.names != person.names)


def _middle(values: np.ndarray) -> float:
    """The median of those that are not NaN; 0 if none."""
    rising = np.sort(values[~np.isnan(values)])
    return float(rising[len(rising) // 2]) if len(rising) else 0.0
