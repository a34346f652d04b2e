"""Conversations: those that the server saves, and those that a client keeps."""
