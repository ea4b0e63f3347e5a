"""The hidden Markov tree."""


class HiddenMarkovTreeClassifier:
    """Not built yet."""
