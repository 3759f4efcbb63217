"""`batchmill export`: artifacts as the files that existing training code reads."""
