"""The default model: a small network chooses, for each pixel, among depths that flow and memory offer."""
