"""The `branching` kind: import the samples that other programs wrote."""
