"""The slow segmenters that `Accelerated` can drive."""
