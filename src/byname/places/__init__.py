"""Place text to a hierarchy and a world region."""
