"""What factwalk knows of languages: question words, everyday synonyms and its own stock phrases."""
