"""The API's endpoints. Docstrings here are shown in its reference."""
