"""The file formats of tables. `records.tables` chooses among them for reading, and `records.writing` for writing."""
