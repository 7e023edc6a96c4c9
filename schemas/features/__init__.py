"""Feature preprocessing: hashes, crosses, buckets, formatting and encodings."""
