"""Getting each tracker's boxes on each sequence, by running it or from its files."""
