"""Running models on photos, and recording what they find."""
