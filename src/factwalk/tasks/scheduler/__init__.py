"""What starts each unit when it is due, and commits what comes of it."""
