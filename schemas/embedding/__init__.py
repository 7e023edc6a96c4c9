"""Finding the rows of an embedding table that is spread over servers."""
