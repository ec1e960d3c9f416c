"""Score a model on labelled photos. Needs no PyTorch."""
