"""Cameras, rigs, registration, calibration and clock alignment."""
