"""The server's side of the fallback: what a node texts by itself while the server is out of reach."""
