"""A model's arrays in; scores, distributions and the likeliest words out."""
