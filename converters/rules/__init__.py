"""Conversion rules, by subject. Importing a module registers its rules."""
