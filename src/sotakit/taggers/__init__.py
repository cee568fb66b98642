"""The ONNX taggers: entities take text, references take lines."""
