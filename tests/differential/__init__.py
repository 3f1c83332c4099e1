"""Compares kubelith with a live API server on random changes to valid objects."""
