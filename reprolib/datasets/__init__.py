"""Data: the catalogue, users' files, the UCI repository and generators."""
