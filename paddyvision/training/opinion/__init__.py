"""Training the second opinion: a frozen DINOv2 under a small head that scores each patch."""
