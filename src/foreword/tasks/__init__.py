"""Jobs that work over any `LanguageModel`."""
