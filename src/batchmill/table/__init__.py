"""The `table` kind: CSV, TSV, Excel and Parquet files with a label column."""
