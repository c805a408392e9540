import threading
from itertools import islice

import cv2
import numpy as np
import pytest

import trackdepth as td
from tests.sources.recordings import RED, flat
from trackdepth.sources.webcam import find_webcams


class UsbCamera:
    """Stands in for the device behind cv2.VideoCapture. It sends twelve frames, then stalls or is unplugged."""

    def __init__(self):
        self.settings, self.grabs, self.has_clock = {}, 0, True
        self.unplugged, self.released = threading.Event(), threading.Event()

    def open(self, index):
        self.index = index
        return self

    def isOpened(self):
        return self.index == 1

    def set(self, name, value):
        self.settings[name] = min(value, 120) if name == cv2.CAP_PROP_FPS else value

    def get(self, name):
        return self.settings.get(name, 5000 + self.grabs * 8 if self.has_clock else -1)

    def grab(self):
        self.grabs += 1
        return self.grabs <= 12 or not self.unplugged.wait()

    def retrieve(self):
        return True, flat(RED[::-1])

    def release(self):
        self.released.set()


@pytest.fixture
def camera(monkeypatch):
    camera = UsbCamera()
    monkeypatch.setattr(cv2, "VideoCapture", camera.open)
    yield camera
    camera.unplugged.set()


def test_frames_are_rgb_and_carry_the_drivers_times(camera):
    with td.open_source("webcam:1:320x240@120") as source:
        frames = list(islice(source, 5))
    assert (source.is_live, source.mode) == (True, "320x240@120")
    assert camera.settings[cv2.CAP_PROP_FOURCC] == cv2.VideoWriter.fourcc(*"MJPG")
    assert tuple(frames[0].rgb[0, 0]) == RED
    assert np.diff([frame.timestamp for frame in frames]) == pytest.approx([0.008] * 4)


def test_a_driver_with_no_clock_gets_arrival_times(camera):
    camera.has_clock = False
    with td.open_source("webcam:1") as source:
        assert np.diff([frame.timestamp for frame in islice(source, 5)]).min() > 0


def test_a_slower_mode_than_was_asked_for_is_said(camera):
    with pytest.warns(td.TrackdepthWarning, match="640x360@120"):
        td.open_source("webcam:1:@240").close()


def test_unplugging_is_reported_and_the_device_released(camera):
    camera.unplugged.set()
    with td.open_source("webcam:1") as source, pytest.raises(td.TrackdepthError, match="stopped sending"):
        list(source)
    assert camera.released.wait(10)


def test_a_stall_is_reported(camera):
    with td.open_source("webcam:1") as source, pytest.raises(td.TrackdepthError, match="sent nothing"):
        source.stall_timeout_s = 0.05
        list(source)


def test_closing_from_another_thread_ends_a_wait(camera):
    source = td.open_source("webcam:1")
    frames = iter(source)
    assert len(list(islice(frames, 10))) == 10
    threading.Timer(0.05, source.close).start()
    assert list(frames) == []
    with pytest.raises(td.TrackdepthError, match="closed"):
        list(source)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("webcam:0", "Plug it in"), ("webcam:front", "640x360@60"), ("webcam:1:0x0", "size"), ("webcam:1:@0", "rate")],
)
def test_what_cannot_be_opened_says_why(camera, name, cause):
    with pytest.raises(td.TrackdepthError, match=cause):
        td.open_source(name)


def test_the_search_lists_the_cameras_that_open(camera):
    assert find_webcams() == {"webcam:1": "640x360@120"}
