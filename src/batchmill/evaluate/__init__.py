"""`evaluate`: one job trains a baseline and scores it, and one gathers all the scores."""
