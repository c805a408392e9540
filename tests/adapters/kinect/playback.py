"""Microsoft's own reader, to hold our writer against."""

import ctypes
from ctypes import byref, c_int64, c_uint64, c_void_p

import numpy as np

FROM_BEGINNING, FROM_END, DEVICE_TIME = range(3)
END_OF_FILE = 2


class Playback:
    def __init__(self, libraries, path):
        (self.k4a, self.reader), self.handle = libraries, c_void_p()
        self.k4a.k4a_image_get_buffer.restype = c_void_p
        self.k4a.k4a_image_get_device_timestamp_usec.restype = c_uint64
        self.reader.k4a_playback_get_recording_length_usec.restype = c_uint64
        assert self.reader.k4a_playback_open(bytes(path), byref(self.handle)) == 0

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.reader.k4a_playback_close(self.handle)

    def __iter__(self):
        return iter(self.step, None)

    def length_us(self):
        return self.reader.k4a_playback_get_recording_length_usec(self.handle)

    def modes(self):
        """The depth mode and colour resolution, which end the calibration."""
        calibration = (ctypes.c_int32 * 258)()
        assert self.reader.k4a_playback_get_calibration(self.handle, calibration) == 0
        return calibration[-2:]

    def decode_color(self):
        assert self.reader.k4a_playback_set_color_conversion(self.handle, 3) == 0

    def seek(self, time_us, origin):
        assert self.reader.k4a_playback_seek_timestamp(self.handle, c_int64(time_us), origin) == 0

    def step(self, direction="next"):
        """Each image of a capture, by kind, as its time and its bytes. None at the end."""
        capture = c_void_p()
        if status := getattr(self.reader, f"k4a_playback_get_{direction}_capture")(self.handle, byref(capture)):
            assert status == END_OF_FILE
            return None
        images = {}
        for kind in ("depth", "ir", "color"):
            get_image = getattr(self.k4a, f"k4a_capture_get_{kind}_image")
            get_image.restype = c_void_p
            if image := c_void_p(get_image(capture)):
                data = ctypes.string_at(self.k4a.k4a_image_get_buffer(image), self.k4a.k4a_image_get_size(image))
                pixels = np.frombuffer(data, np.uint8 if kind == "color" else np.uint16)
                images[kind] = self.k4a.k4a_image_get_device_timestamp_usec(image), pixels
                self.k4a.k4a_image_release(image)
        self.k4a.k4a_capture_release(capture)
        return images
