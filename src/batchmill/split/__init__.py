"""The `split` kind: disjoint parts, drawn with exact counts."""
