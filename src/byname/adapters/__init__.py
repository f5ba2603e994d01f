"""byname inside Polars, DuckDB, Splink and Spark."""
