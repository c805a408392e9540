"""Calibrations and recordings made by Microsoft's own libraries, to hold our readers against."""

import ctypes
import json
from ctypes import byref, c_size_t, c_uint64, c_void_p

import cv2
import numpy as np
from trackdepth_kinect.calibration import calibration_to_rig
from trackdepth_kinect.modes import COLOR_MODES, DEPTH_MODES, mode_named

from tests.sources.recordings import RED, flat

COLOR_FORMATS = ("MJPG", "NV12", "YUY2", "BGRA")
DEPTH16, IR16, FPS_15 = 4, 5, 1


class Configuration(ctypes.Structure):
    _fields_ = [(f"field_{index}", ctypes.c_int32) for index in range(9)]


def calibration_json():
    """A made-up Kinect, with only what libk4a insists on."""

    def pose(translation):
        return {"Rotation": np.eye(3).ravel().tolist(), "Translation": translation}

    def camera(location, purpose, parameters, translation, size):
        model = {"ModelType": "CALIBRATION_LensDistortionModelBrownConrady", "ModelParameterCount": 14}
        return {
            "Location": f"CALIBRATION_CameraLocation{location}",
            "Intrinsics": model | {"ModelParameters": parameters},
            "Rt": pose(translation),
            "Purpose": f"CALIBRATION_CameraPurpose{purpose}",
            "MetricRadius": 1.7,
            "SensorWidth": size[0],
            "SensorHeight": size[1],
        }

    def inertial(kind):
        lengths = {"BiasTemperatureModel": 12, "MixingMatrixTemperatureModel": 36, "SecondOrderScaling": 9}
        lengths |= {"Noise": 6, "BiasUncertainty": 3, "TemperatureBounds": 2}
        sensor = {"SensorType": f"CALIBRATION_InertialSensorType_{kind}", "ModelTypeMask": 16, "TemperatureC": 0}
        return sensor | {name: [0] * length for name, length in lengths.items()} | {"Rt": pose([0, 0, 0])}

    cameras = [
        camera("D0", "Depth", [0.5, 0.5, 0.5, 0.5, 0.1, *[0] * 7, 0.002, 0.001], [0, 0, 0], (1024, 1024)),
        camera("PV0", "PhotoVideo", [0.5, 0.5, 0.48, 0.64, *[0] * 10], [-0.032, 0, 0], (4096, 3072)),
    ]
    sensors = [inertial("Gyro"), inertial("Accelerometer")]
    return json.dumps({"CalibrationInformation": {"Cameras": cameras, "InertialSensors": sensors}}).encode()


def kinect_rig(depth_mode="NFOV_2X2BINNED"):
    return calibration_to_rig(calibration_json(), mode_named(depth_mode, DEPTH_MODES), COLOR_MODES[0], "It")


def color_image(color_format="MJPG"):
    """720p, red above and black below, in the device's layout."""
    rgb = flat(RED, (1280, 720))
    rgb[360:] = 0
    if color_format == "MJPG":
        return cv2.imencode(".jpg", rgb[..., ::-1])[1]
    if color_format == "NV12":
        planar = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
        return np.concatenate([planar[:720].ravel(), planar[720:].reshape(2, -1).T.ravel()])
    return cv2.cvtColor(rgb, {"YUY2": cv2.COLOR_RGB2YUV_YUY2, "BGRA": cv2.COLOR_RGB2BGRA}[color_format])


def depth_images(size=(320, 288)):
    depth, ir = np.random.default_rng(0).integers(0, 9000, (2, *size[::-1]), np.uint16)
    return {"depth": depth, "ir": ir}


def write_recording(libraries, path, captures, depth_mode=1, color_format="MJPG", color_resolution=1):
    """Each capture is its time in microseconds and a dict of "color", "depth" and "ir" arrays, as the device gives."""
    k4a, recorder = libraries
    configuration = Configuration(COLOR_FORMATS.index(color_format), color_resolution, depth_mode, FPS_15)
    recording, calibration = c_void_p(), calibration_json()
    assert recorder.k4a_record_create(bytes(path), None, configuration, byref(recording)) == 0
    recorder.k4a_record_add_attachment(recording, b"calibration.json", calibration, c_size_t(len(calibration)))
    assert recorder.k4a_record_write_header(recording) == 0
    formats = {"color": COLOR_FORMATS.index(color_format), "depth": DEPTH16, "ir": IR16}
    for time_us, images in captures:
        capture = c_void_p()
        k4a.k4a_capture_create(byref(capture))
        for kind, pixels in images.items():
            image, buffer, size = c_void_p(), c_void_p(pixels.ctypes.data), c_size_t(pixels.nbytes)
            # The recorder goes by the configuration and the buffer, and never by the image's own width and height.
            assert k4a.k4a_image_create_from_buffer(formats[kind], 2, 2, 0, buffer, size, None, None, byref(image)) == 0
            k4a.k4a_image_set_device_timestamp_usec(image, c_uint64(time_us))
            getattr(k4a, f"k4a_capture_set_{kind}_image")(capture, image)
            k4a.k4a_image_release(image)
        assert recorder.k4a_record_write_capture(recording, capture) == 0
        k4a.k4a_capture_release(capture)
    recorder.k4a_record_close(recording)
    return path
