"""Taking photos, and reading them with the model."""
