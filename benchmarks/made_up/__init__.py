"""Generators of documents whose facts are known, for the benchmarks of `matrix` and `map`."""
