"""Metrics of stored results, each with its Monte Carlo standard error."""
