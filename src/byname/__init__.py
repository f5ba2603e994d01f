"""Find the same person in historical records, however the name was written."""
