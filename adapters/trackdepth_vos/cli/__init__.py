"""`trackdepth vos` and `trackdepth demo vos`."""
