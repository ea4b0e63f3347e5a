"""Rough sets on equivalence classes and on neighbourhoods, and sequential decisions."""
