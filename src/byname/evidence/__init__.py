"""The weight of each field's agreement, shared by compare, search and link."""
