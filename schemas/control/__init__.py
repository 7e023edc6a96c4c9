"""Checks on the data that flows through a model."""
