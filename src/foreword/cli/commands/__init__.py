"""A file for each command, whose docstring is its help.

All of them are imported for `--help`, so they import the engine only inside their functions.
"""
