"""Neural networks: fetched and exported to ONNX once, then run without PyTorch."""
