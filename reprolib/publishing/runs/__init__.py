"""Executing, reusing, verifying and sweeping chapters, and writing their output safely."""
