"""Source kinds: from raw files to an artifact."""
