"""Full forms of nicknames, after Driscoll and Yarowsky."""
