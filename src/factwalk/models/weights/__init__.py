"""From a checkpoint on the hub to a network that ONNX Runtime runs."""
