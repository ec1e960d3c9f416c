"""Taking photos in, and keeping their files."""
