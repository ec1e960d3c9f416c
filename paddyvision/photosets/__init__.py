"""The layouts in which labelled photos come. `paddyvision.datasets` reads a folder through them."""
