"""Reading and writing tensors by position."""
