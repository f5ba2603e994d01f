"""Finding nicknames where people state them: in text, in trees, on the web (the paper's section 3.1)."""

from byname.nicknames.extraction.learning import learn_seeds
from byname.nicknames.extraction.pairs import Extraction, extract
from byname.nicknames.extraction.searxng import SearXNG
from byname.nicknames.extraction.seeds import Seed, read_seeds, shipped_seeds

__all__ = ["Extraction", "SearXNG", "Seed", "extract", "learn_seeds", "read_seeds", "shipped_seeds"]
