"""Dynamic and hierarchical naive Bayes, after Li, Wang and Du (2011)."""
