"""The path way: the graph proposes chains of facts, and the model weighs them."""
