"""Punch the balls as they pass through their rings. Space switches between trackdepth and the sensor's own 30 fps.

python demos/game.py [SOURCE] [--color SOURCE --rig FILE]

With no source the synthetic person plays. Each ball is thrown to where a fist is about to be, so a miss is tracking's.
"""

import argparse
from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np
import pygame
from sensor_switch import SensorSwitch
from trackdepth_mediapipe import BodyTracker

import trackdepth as td
from trackdepth.synthetic import LoopedClip, SyntheticSource

BALL_M, FIST_M, BALL_M_PER_S, FLIGHT_S, THROW_EVERY_S = 0.07, 0.07, 5.0, 0.55, 0.45
DISPLAY_DELAY_S, HEIGHT_PX = 0.011, 540
WRISTS = ("left_wrist", "right_wrist")
MODES = {False: ("trackdepth", "springgreen"), True: ("sensor, 30 fps", "orange")}
rng = np.random.default_rng()


@dataclass
class Ball:
    place: np.ndarray  # where it is at `time`, in metres in the camera's axes
    time: float
    velocity: np.ndarray
    is_hit: bool = False

    def at(self, time: float) -> np.ndarray:
        return self.place + (time - self.time) * self.velocity


def throw(body: td.Body, source: td.Source, arrival: float) -> Ball:
    if isinstance(source, LoopedClip):
        target = source.truth_at(arrival).joints[rng.choice(WRISTS)]
    else:
        target = body.position("neck") + rng.uniform((-0.55, -0.3, -0.35), (0.55, 0.4, -0.15))
    inward = np.array([np.sign(body.position("neck")[0] - target[0]), rng.uniform(-0.1, 0.6), 0])
    return Ball(target, arrival, BALL_M_PER_S * inward / np.linalg.norm(inward))


def punch(ball: Ball, body: td.Body, now: float) -> Ball:
    for wrist in WRISTS:
        if not ball.is_hit and np.linalg.norm(ball.at(now) - body.position(wrist)) < BALL_M + FIST_M:
            return Ball(ball.at(now), now, body.velocity(wrist) - 0.6 * ball.velocity, is_hit=True)
    return ball


class View:
    """The newest picture as a mirror would show it, with the game drawn over it."""

    def __init__(self, camera: td.Camera) -> None:
        self.camera = camera.resized(round(HEIGHT_PX * camera.width / camera.height), HEIGHT_PX)
        self.screen, self.font = pygame.display.set_mode(self.camera.size), pygame.Font(None, 30)

    def picture(self, rgb: np.ndarray) -> None:
        mirrored = cv2.resize(cv2.flip(cv2.convertScaleAbs(rgb, alpha=0.65), 1), self.camera.size)
        self.screen.blit(pygame.image.frombuffer(mirrored, self.camera.size, "RGB"))

    def pixels(self, points: np.ndarray) -> list:
        return (self.camera.project(points) * (-1, 1) + (self.camera.width - 1, 0)).tolist()

    def circle(self, color: str, centre: np.ndarray, radius_m: float, width: int = 0) -> None:
        if centre[2] > radius_m:
            pygame.draw.circle(self.screen, color, self.pixels(centre), radius_m * self.camera.fx / centre[2], width)

    def player(self, color: str, body: td.Body) -> None:
        arms = [f"left_{joint}" for joint in ("wrist", "elbow", "shoulder")]
        arms += [name.replace("left", "right") for name in reversed(arms)]
        pygame.draw.lines(self.screen, color, False, self.pixels(np.array([*map(body.position, arms)])), 3)
        for wrist in WRISTS:
            self.circle(color, body.position(wrist), FIST_M, 4)

    def ball(self, ball: Ball, now: float) -> None:
        if now < ball.time:
            self.circle("white", ball.place, BALL_M + 0.3 * (ball.time - now), 2)
        pygame.draw.line(self.screen, "grey70", *self.pixels(np.array([ball.at(now - 0.04), ball.at(now)])), 3)
        self.circle("gold" if ball.is_hit else "tomato", ball.at(now), BALL_M)

    def text(self, row: int, color: str, text: str) -> None:
        self.screen.blit(self.font.render(f" {text} ", True, color, "black"), (12, 12 + 26 * row))


def play(switch: SensorSwitch, live: td.Live, seconds: float) -> tuple[Counter, Counter]:
    view, clock = View(switch.rig.color), pygame.Clock()
    hits, thrown, balls = Counter(), Counter(), []
    throw_at = start = frame.timestamp if (frame := live.wait()) else 0.0
    while live.is_running and (now := live.now() + DISPLAY_DELAY_S) < start + seconds:
        for event in pygame.event.get([pygame.QUIT, pygame.KEYDOWN]):
            if event.type == pygame.QUIT or event.key == pygame.K_ESCAPE:
                return hits, thrown
            if event.key == pygame.K_SPACE:
                switch.is_sensor_only, balls = not switch.is_sensor_only, []
        mode, color = MODES[switch.is_sensor_only]
        view.picture(switch.colors[-1].rgb)
        for body in live.bodies_at(live.latest().timestamp if switch.is_sensor_only else now):
            if now >= throw_at:
                balls.append(throw(body, switch.source, now + FLIGHT_S))
                throw_at = now + THROW_EVERY_S
            balls = [punch(ball, body, now) for ball in balls]
            view.player(color, body)
        while balls and now > balls[0].time + FLIGHT_S:
            hits[mode] += balls.pop(0).is_hit
            thrown[mode] += 1
        for ball in balls:
            view.ball(ball, now)
        for row, (name, color) in enumerate(MODES.values()):
            view.text(row, color if name == mode else "grey55", f"{name}: {hits[name]} of {thrown[name]}")
        view.text(len(MODES), "white", f"Space switches. {start + seconds - now:.0f} s left")
        pygame.display.flip()
        clock.tick(120)
    return hits, thrown


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", nargs="?")
    parser.add_argument("--color", help="a fast colour camera beside the depth camera")
    parser.add_argument("--rig", help="the file that `trackdepth calibrate` made for the two")
    parser.add_argument("--seconds", type=float, default=30.0)
    arguments = parser.parse_args()
    if arguments.source:
        source = td.open_source(arguments.source, color=arguments.color, rig=arguments.rig)
    else:
        print("Rendering the synthetic player...")
        source = LoopedClip(SyntheticSource())
    pygame.init()
    with source, BodyTracker(hands=False) as tracker, td.Live(switch := SensorSwitch(source), tracker=tracker) as live:
        hits, thrown = play(switch, live, arguments.seconds)
    for mode in thrown:
        print(f"{mode}: {hits[mode]} of {thrown[mode]} balls")


if __name__ == "__main__":
    main()
