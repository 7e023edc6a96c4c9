"""Compares a converted model with its SavedModel, for `ortops verify`."""
