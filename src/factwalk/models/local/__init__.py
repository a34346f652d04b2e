"""The embedded model: its set-up, its network and caches, and how it writes."""
