"""Decision trees by information gain: ID3, and the context tree of Xu and Li (2013)."""
