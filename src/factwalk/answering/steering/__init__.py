"""Steering: a model that can do so searches, follows and queries until it is satisfied."""
