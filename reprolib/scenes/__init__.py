"""The tree context model of scenes: which objects occur together, where, and which do not fit."""
