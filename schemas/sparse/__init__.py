"""Sparse tensors, segment reductions and counting."""
