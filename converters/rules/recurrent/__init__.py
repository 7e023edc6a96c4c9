"""LSTM and GRU loops, as ONNX's own ops for them."""
