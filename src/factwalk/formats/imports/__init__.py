"""From the paths that the user names to a store: what is read, in which way, and what it replaces."""
