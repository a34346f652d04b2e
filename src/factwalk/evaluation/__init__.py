"""Measures methods and models on a set of questions."""
