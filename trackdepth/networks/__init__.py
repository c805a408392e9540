"""The torch modules. Nothing here is needed to run a shipped model on the CPU."""
