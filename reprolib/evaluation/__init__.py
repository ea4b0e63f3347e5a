"""Judging methods: folds, held-out decisions, costs, intervals and baselines."""
