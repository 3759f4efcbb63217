"""Training rows for a model that predicts a cell's accuracy."""
