"""The `hdc` kind: from levels to hypervectors."""
