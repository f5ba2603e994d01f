"""Find the same person in historical records, however the name was written."""

from typing import TYPE_CHECKING

from byname.errors import BynameError
from byname.lazy import on_first_use

if TYPE_CHECKING:
    from byname.evaluation import (
        link_rates,
        run_study,
        sample_links,
        score_links,
        score_pairs,
        score_people,
        write_link_report,
    )
    from byname.evidence.compare import compare
    from byname.linkage import Duplicates, Linkage, Model, decide, dedupe, find_duplicates, find_links, link
    from byname.merging import Merged, merge
    from byname.names import Name, Piece, parse
    from byname.nets import variants
    from byname.nets.standardize import keys, standardize
    from byname.nicknames import full_forms, nicknames_of
    from byname.reconstitution import Families, Reconstitution, find_families, reconstitute
    from byname.records import Records, read, write_table
    from byname.searching import Index, search
    from byname.spelling import encode, similar_pairs
    from byname.training.groups import fit_catalog, learn_catalog
    from byname.training.own_model import train_variants
else:
    _EXPORTS = {
        "evaluation": "link_rates sample_links write_link_report run_study score_links score_pairs score_people",
        "evidence.compare": "compare",
        "linkage": "Duplicates Linkage Model decide dedupe find_duplicates find_links link",
        "merging": "Merged merge",
        "names": "Name Piece parse",
        "nets": "variants",
        "nets.standardize": "keys standardize",
        "nicknames": "full_forms nicknames_of",
        "reconstitution": "Families Reconstitution find_families reconstitute",
        "records": "Records read write_table",
        "searching": "Index search",
        "spelling": "encode similar_pairs",
        "training.groups": "fit_catalog learn_catalog",
        "training.own_model": "train_variants",
    }
    __getattr__ = on_first_use(
        __name__, {name: module for module, names in _EXPORTS.items() for name in names.split()}
    )

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "BynameError",
    "Duplicates",
    "Families",
    "Index",
    "Linkage",
    "Merged",
    "Model",
    "Name",
    "Piece",
    "Reconstitution",
    "Records",
    "compare",
    "decide",
    "dedupe",
    "encode",
    "find_duplicates",
    "find_families",
    "find_links",
    "fit_catalog",
    "full_forms",
    "keys",
    "learn_catalog",
    "link",
    "link_rates",
    "merge",
    "nicknames_of",
    "parse",
    "read",
    "reconstitute",
    "run_study",
    "sample_links",
    "score_links",
    "score_pairs",
    "score_people",
    "search",
    "similar_pairs",
    "standardize",
    "train_variants",
    "variants",
    "write_link_report",
    "write_table",
]
