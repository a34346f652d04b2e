"""Tables whose rows are facts."""
