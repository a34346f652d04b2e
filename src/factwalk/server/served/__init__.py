"""The graphs and models that a server offers, and one question asked of them."""
