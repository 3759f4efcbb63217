"""NAS-Bench-101 without TensorFlow: read its files into a table of cells, query it, and export it."""
