"""Branching samples: what one holds, how they are packed, and how they become batches."""
