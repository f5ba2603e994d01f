"""Files and frames to records, and results to files."""
