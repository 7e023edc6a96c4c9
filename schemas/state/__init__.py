"""Caches and queues, which last from one run to the next."""
