"""A wall at 3 m and a box at 1 m, both textured, for tests that need no renderer."""

import cv2
import numpy as np

import trackdepth as td

WALL_M, BOX_M = 3.0, 1.0


def texture(height, width, seed):
    noise = np.random.default_rng(seed).uniform(0, 255, (height // 6 + 2, width // 6 + 2, 3)).astype(np.uint8)
    return cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)


class BoxScene:
    """The box starts a quarter of the way across and moves right at `speed` pixels a second."""

    def __init__(self, size=(320, 240), speed=0.0):
        self.size, self.speed = size, speed
        width, height = size
        self.side, self.top = min(size) // 3, height // 3
        self._wall, self._box = texture(height, width, 1) // 2, texture(self.side, self.side, 2) // 2 + 127
        self.camera = td.Camera(width, height, width, width, (width - 1) / 2, (height - 1) / 2)

    def left(self, time):
        return self.size[0] // 4 + round(self.speed * time)

    def box(self, time):
        return np.s_[self.top : self.top + self.side, self.left(time) : self.left(time) + self.side]

    def rgb(self, time):
        rgb = self._wall.copy()
        rgb[self.box(time)] = self._box
        return rgb

    def depth(self, time):
        depth = np.full(self.size[::-1], WALL_M, np.float32)
        depth[self.box(time)] = BOX_M
        return depth

    def play(self, engine, frames, delay=0.0, fps=240, depth_every=8):
        """Yield the engine's frames, with depth arriving `delay` seconds after its capture."""
        late = round(delay * fps)
        for index in range(frames):
            if index >= late and (index - late) % depth_every == 0:
                engine.push_depth(self.depth((index - late) / fps), (index - late) / fps)
            if frame := engine.push_color(self.rgb(index / fps), index / fps):
                yield frame

    def wrong_share(self, frame):
        """As a share of the box's area."""
        return np.count_nonzero(np.abs(frame.depth - self.depth(frame.timestamp)) > 0.1) / self.side**2

    def write_recording(self, folder, frames=12):
        with td.Recorder(folder, td.Rig.aligned(self.camera)) as recorder:
            for time in np.arange(frames) / 30:
                recorder.write(td.DepthMeasurement(self.depth(time), time))
                recorder.write(td.ColorFrame(self.rgb(time), time))
        return folder
