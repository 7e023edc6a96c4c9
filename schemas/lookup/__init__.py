"""Lookup tables: vocabularies and other fixed maps."""
