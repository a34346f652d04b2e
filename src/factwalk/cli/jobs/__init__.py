"""What the commands that read documents share."""
