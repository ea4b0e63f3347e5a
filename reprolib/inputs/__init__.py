"""Checking and encoding of arrays, tables, labels and names, once for all methods."""
