"""One file a command, or a few that belong together. They import little at the top, so `--help` is quick."""
