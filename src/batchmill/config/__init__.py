"""The checked config: one model for each kind of data set, and the catalogue that links them."""
