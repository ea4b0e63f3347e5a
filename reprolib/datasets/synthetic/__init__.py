"""Generators of made-up waves, scenes and learners."""
