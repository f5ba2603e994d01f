"""The weight of each field's agreement, shared by compare, search and link. docs/model.md has the equations.

Each module of `comparisons` handles one thing, such as names or dates. A run calls them all three times:

1. *Read.* From a `view` of the records, a comparison makes `profiles`: arrays of `values`, with words as numbers.
   `forms`, `surnames`, `customs` and `swaps` help with names, `lifetimes` with dates, and `phrases` with trades.
2. *Tally.* It counts term frequencies (`chance`), from which u follows. A `collection` keeps the counts and the
   vocabularies; `years` and `hierarchy` turn them into the shares of dates and of places.
3. *Observe.* For a batch of `pairs`, it gives each pair one of its `levels`, and a *rarity*, which is -log2(u) for
   the very values that agree. Names go through `alignment` to their `name_levels`; `remembering` caches their weights.

A pair's match weight in a comparison is log2(m) plus its rarity. `byname.linkage` fits the m. `explain` puts the
weights in words, and `compare` is the shortest whole example of these steps.
"""
