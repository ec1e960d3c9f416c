"""Training and export: the only code that needs PyTorch (the `train` extra)."""
