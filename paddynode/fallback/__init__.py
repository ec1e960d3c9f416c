"""The fallback: what a node texts by itself while the server is out of reach."""
