"""A corpus in; a trie with a count at each node out."""
