"""Where a unit is attempted, with its models and the trace of its calls."""
