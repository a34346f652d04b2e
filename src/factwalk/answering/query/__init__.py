"""The query way: the model writes SQL over the view, and the graph binds it."""
