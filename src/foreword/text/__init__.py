"""Files and lines in; token ids and a vocabulary out."""
