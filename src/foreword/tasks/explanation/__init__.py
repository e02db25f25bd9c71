"""The arithmetic behind a probability. Start with `explain`, then `steps`."""
