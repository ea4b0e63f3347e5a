"""Every choice among actions or regions: the Bayes rule, risks and thresholds."""
