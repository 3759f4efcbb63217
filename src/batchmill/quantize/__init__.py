"""The `quantize` kind: from values to small integer levels."""
