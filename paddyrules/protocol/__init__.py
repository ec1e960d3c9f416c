"""What the server and a node say to each other. docs/api.md describes it."""
