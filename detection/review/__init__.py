"""What people say of photos, and what comes of it."""
