"""Files of nodes and edges, as other tools write them."""
