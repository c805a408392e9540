"""How `trackdepth train` makes the mask models."""
