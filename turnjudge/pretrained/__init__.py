"""Finding and running pretrained models."""
