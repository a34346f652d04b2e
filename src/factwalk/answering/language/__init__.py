"""What factwalk knows of languages: their grammar words, numbers and dates, and its own stock phrases."""
