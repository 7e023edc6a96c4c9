"""Ragged tensors: rows of different lengths, held as values and row splits."""
