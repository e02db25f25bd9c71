"""A model's arrays to files, and back."""
