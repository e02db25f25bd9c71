"""Making a model smaller: fewer n-grams, fewer words, fewer bits."""
