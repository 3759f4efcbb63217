"""Short models that show whether an artifact can be learnt from. Each file stands alone, to be copied."""
