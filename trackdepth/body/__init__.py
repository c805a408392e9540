"""Bodies in metres at the colour rate, whichever detector finds them."""
