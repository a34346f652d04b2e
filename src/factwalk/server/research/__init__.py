"""Research that clients start and watch."""
