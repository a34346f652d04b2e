"""Functions that take each other's outputs, as tasks."""
