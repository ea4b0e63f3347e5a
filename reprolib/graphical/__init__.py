"""Graphical models on trees: belief propagation, Chow-Liu and the hidden Markov tree."""
