"""Contract suites that every back end must pass. They need pytest."""
