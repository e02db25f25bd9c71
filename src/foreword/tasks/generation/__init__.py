"""Text from a model. `generate` gets ids from `draws` or `beam`, and `text` writes them out."""
