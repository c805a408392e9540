"""Optical flow, its recent history, and carrying things along it."""
