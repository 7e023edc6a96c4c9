"""Scoring files of records: what the command line and the Beam handler share."""
