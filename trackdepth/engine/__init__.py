"""The depth engine, its predictors, super-resolution and the live runner."""
