"""From the cells of a table, one entry a row, to the mentions, facts and ties in them. `mentions` runs the steps."""
