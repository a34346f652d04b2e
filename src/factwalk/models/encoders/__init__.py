"""Small models that embed a text, or score it beside a question."""
