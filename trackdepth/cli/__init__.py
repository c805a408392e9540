"""The trackdepth command."""
