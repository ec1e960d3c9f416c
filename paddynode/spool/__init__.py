"""Photos that wait on the card, and sending them."""
