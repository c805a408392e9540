"""The torch modules behind the mask models. Only training and the GPU need them."""
