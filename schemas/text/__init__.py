"""Text: decoding, tokenizing, splitting, joining and rewriting strings."""
