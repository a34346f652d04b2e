"""Answers questions from a knowledge graph and shows the facts behind each answer."""
