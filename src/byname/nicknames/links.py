"""One nickname's links to full forms, from every source of evidence."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from byname.catalog.shipped import ENGLISH
from byname.names.normalize import fold
from byname.nicknames.features import Candidates
from byname.nicknames.listings import CERTAINTY, Listing, is_covered
from byname.nicknames.model import Model

# For each folded nickname, how often a corpus states each folded full form.
Mentions = Mapping[str, Counter[str]]

# A nickname of one spelling belongs this surely to the name's other spellings: Debbie, Deborah, Debra.
OTHER_SPELLING = 0.8
# Each mention in a corpus is taken to be right this often; pet names and stage names are the rest.
MENTION = 0.8
# A list that holds a nickname leaves out about this share of its full forms, so silence lowers the odds.
LEFT_OUT = 0.3
# A nickname that only another language lists is this often borrowed from there, as Lola is in French,
# unless this language's own rules explain it. Wiktionary's diminutives, a measured set, prompted this.
BORROWED = 0.8
# A base that is in no list of names is a name this often.
UNKNOWN_NAME = 0.3
# Links weaker than this are left out of all reckoning.
NEGLIGIBLE = 1e-4


@dataclass
class Link:
    """How sure it is that a nickname belongs to one name; `regular` is what the combiner alone says."""

    certainty: float = 0.0
    regular: float = 0.0
    mentions: int = 0
    listing: Listing | None = None
    spelling_of: str | None = None
    coined: str | None = None

    def support(self, certainty: float) -> None:
        """Add an independent reason to believe in the link."""
        self.certainty = 1 - (1 - self.certainty) * (1 - certainty)


def ranked(mentions: Mentions, nickname: str) -> list[str]:
    """The full forms that a corpus gives for a nickname, the most often stated first."""
    return [text for text, _ in mentions[nickname].most_common()] if nickname in mentions else []


def links_of(
    model: Model, found: Candidates, listings: Iterable[Listing] = (), mentions: Counter[str] | None = None
) -> dict[str, Link]:
    """The links of one nickname, by folded full form."""
    lexicon = model.components.lexicon
    regular = model.combiner.probabilities(found.features)
    links = {
        lexicon.texts[found.rows[at]]: Link(float(regular[at]), float(regular[at]))
        for at in np.flatnonzero(regular >= NEGLIGIBLE)
    }
    listed = {listing.full_form: listing for listing in listings}
    if is_covered(listed.values()):
        for link in (link for text, link in links.items() if text not in listed):
            link.certainty *= LEFT_OUT / (1 - link.certainty * (1 - LEFT_OUT))
    for text, listing in listed.items():
        link = links.setdefault(text, Link())
        is_borrowed = listing.source == "other language" and not is_covered(listed.values())
        link.support(max(CERTAINTY[listing.source], is_borrowed * BORROWED * (1 - regular.max(initial=0))))
        link.listing = listing
    for text, count in (mentions or {}).items():
        link = links.setdefault(text, Link())
        link.support(1 - (1 - MENTION) ** count)
        link.mentions = count
    _share_among_spellings(model, links)
    links.pop(found.nickname, None)
    return links


def coined_links(model: Model, written: str) -> dict[str, Link]:
    """Links to the bases that a nickname's ending points to, and that the lexicon lacks."""
    return {
        fold(base): Link(UNKNOWN_NAME * share, share, coined=base)
        for base, share in model.bases.of(written).items()
        if fold(base) not in model.components.lexicon.row_of
    }


def _share_among_spellings(model: Model, links: dict[str, Link]) -> None:
    """Pass each stated link on to the name's other spellings, in one step only.

    The combiner has weighed the spellings that its pairs teach; to those that no pair has, it passes on too.
    """
    lexicon, taught = model.components.lexicon, model.components.likeness.full_forms
    sources = [(text, link.certainty, link.listing or link.mentions) for text, link in links.items()]
    for text, certainty, stated in sources:
        row = lexicon.row_of.get(text)
        if row is None or not (stated or (model.language != ENGLISH and row in taught)):
            continue
        for other in lexicon.spelled_like(row):
            if stated or other not in taught:
                link = links.setdefault(lexicon.texts[other], Link())
                if OTHER_SPELLING * certainty > link.certainty:
                    link.certainty, link.spelling_of = OTHER_SPELLING * certainty, text
