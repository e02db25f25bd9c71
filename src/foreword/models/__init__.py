"""The models that users hold, and the calls that make them."""
