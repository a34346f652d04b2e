"""HTTP itself: the port, who may ask, and the forms of a response."""
