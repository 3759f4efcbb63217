"""From an artifact to PyTorch."""
