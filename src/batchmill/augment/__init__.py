"""Random changes to a batch, each fixed by the seed, the epoch and the place in the epoch's order."""
