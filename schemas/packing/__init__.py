"""Byte strings: packing them into numeric tensors, and back."""
