"""Sequential decisions with priced tests."""


class SequentialRiskClassifier:
    """Not built yet."""
