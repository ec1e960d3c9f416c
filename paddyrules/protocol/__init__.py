"""What the server and a node say to each other. docs/api/nodes.md describes it."""
