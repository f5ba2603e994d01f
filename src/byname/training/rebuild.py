"""Rebuilding every shipped table and model from the public data sets."""

import gettext
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from byname.arrays import Flags
from byname.catalog import shipped
from byname.data import rows
from byname.errors import BynameError, import_extra
from byname.files import replacing
from byname.names.frequencies import frequencies
from byname.names.normalize import fold_column
from byname.nets import Lexicon
from byname.nets.anchors import LEAST_SHARE, derive_anchors
from byname.nets.grouping import OWN_RIGHT, spelling_groups
from byname.nets.known import COMMONEST, derive_known
from byname.nets.model import FIELDS, load_model, save_model
from byname.nets.prepared import Arrays, store
from byname.nicknames import nickname_pairs
from byname.places.gazetteer import TABLES, key_of
from byname.training.frequencies import MIN_BEARERS, build_frequencies
from byname.training.linkage import rebuild_linkage_model
from byname.training.nicknames import rebuild_nickname_models
from byname.training.own_model import labelled_pairs
from byname.training.scripts import rebuild_scripts
from byname.training.variants import fit_affinity, fit_label

# The languages in which most family trees are kept, as pycountry's translations name them.
LANGUAGES = ("de", "fr", "nl", "es", "pt", "it", "sv", "da", "nb_NO", "fi", "pl", "cs", "hu", "ru", "uk")
NAME_LISTS = {"given": "givenname_common.txt", "surname": "surname_common.txt"}
# In genealogies a surname is at most this many times as common as in the census.
MOST_TIMES_THE_CENSUS = 10
# The nickname model is asked about this many of the commonest given names, where they look like nicknames.
ASKED, NICKNAME_SHAPE, LEAST_NICKNAME = 20_000, r"^([a-z]{3,4}|[a-z]{2,5}(ie|ey|y))$", 0.5


def country_names() -> pl.DataFrame:
    """`iso, code, names` for each country of the gazetteer: its codes of two and three letters, and folded names."""
    pycountry = import_extra("pycountry", extra="train")
    known = {iso for table in TABLES for _, _, _, iso, *_ in rows(f"places/{table}.tsv")}
    translations = [
        gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [language], fallback=True).gettext
        for language in LANGUAGES
    ]
    found = []
    for country in pycountry.countries:
        if country.alpha_2 in known:
            short = getattr(country, "common_name", country.name)
            names = {country.name, getattr(country, "official_name", short), short}
            names.update(translate(short) for translate in translations)
            keys = " ".join(sorted(set(map(key_of, names))))
            found.append((country.alpha_2, country.alpha_3.lower(), keys))
    return pl.DataFrame(found, ["iso", "code", "names"], orient="row")


def common_names(data: Path, field: str) -> list[str]:
    """Ancestry's commonest names, the commonest first."""
    names = (data / "name_lists" / NAME_LISTS[field]).read_text(encoding="utf-8").split()
    return [name for name in names if name.isascii() and name.isalpha() and name.islower()]


def _write_lines(path: Path, heading: str, table: pl.DataFrame) -> None:
    with replacing(path) as draft:
        draft.write_bytes(f"# {heading}\n{table.write_csv(separator=chr(9), float_precision=2)}".encode())


def rebuild_country_names(_: Path, target: Path) -> None:
    heading = "Generated from ISO 3166 and its translations in pycountry. Put corrections in countries.tsv."
    _write_lines(target / "places" / "iso_3166.tsv", heading, country_names())


def refit(path: Path, field: str, pairs: pl.DataFrame, vocabulary: list[str]) -> None:
    """Fit one field of the model at `path`. The judge of weights is stored first, as the other reads names by it."""
    model = {name: load_model(name, path) for name in FIELDS}
    model[field] = replace(model[field], affinity=fit_affinity(pairs, field, vocabulary))
    save_model(model, path, force=True)
    model[field] = replace(model[field], label=fit_label(pairs, field))
    save_model(model, path, force=True)


def rebuild_spelling_model(data: Path, target: Path) -> None:
    for field in FIELDS:
        pairs = labelled_pairs(data / "ancestry_pairs" / f"{field}.csv").drop_nulls()
        refit(target / "nets" / "spelling.npz", field, pairs, common_names(data, field))


def rebuild_guessed_nicknames(data: Path, target: Path) -> None:
    """The nickname model's full forms for the names that the catalog lacks. It is too slow to ask in a search."""
    names = pl.Series(common_names(data, "given")[:ASKED])
    names = names.filter(
        names.str.contains(NICKNAME_SHAPE) & ~names.is_in(shipped.forms("given")["text"].implode())
    )
    guessed = nickname_pairs(names, floor=LEAST_NICKNAME).sort("nickname", "full_form")
    _write_lines(target / "nets" / "nicknames.tsv", "Written by `byname train shipped`.", guessed)


def _by_the_census(shares: dict[str, float], data: Path) -> dict[str, float]:
    """Ancestry's shares of surnames, corrected by the census.

    The list counts McDonald under Donald, and the census says what part of such a stem is its own. It also ranks
    the lords of much-copied pedigrees, such as Laon and Mercia, among the commonest names.
    """
    table = pl.read_csv(data / "frequencies" / "us_surnames_2010.csv").drop_nulls("name")
    census = dict(zip(fold_column(table["name"]), table["count"], strict=True))
    people = sum(census.values())
    lines = (data / "name_lists" / "surnamePrefixedNames.txt").read_text(encoding="utf-8").splitlines()
    prefixed = {stem: names.split() for stem, _, names in (line.partition(":") for line in lines)}

    def own_part(stem: str) -> float:
        own = census.get(stem, MIN_BEARERS / 2)
        return float(own / (own + sum(census.get(name, 0) for name in prefixed.get(stem, ()))))

    most = {text: MOST_TIMES_THE_CENSUS * count / people for text, count in census.items()}
    return {
        text: min(share * own_part(text), max(most.get(text, 0), OWN_RIGHT)) for text, share in shares.items()
    }


def _known_shares(data: Path, field: str) -> dict[str, float]:
    """The names that the shipped groups hold, with their shares of the population."""
    common, table = common_names(data, field), frequencies(field).sort("p", "text", descending=True)
    # The list gives only ranks, so each name takes the share of the shipped name of its rank.
    by_rank = table["p"].to_numpy().take(np.arange(len(common)), mode="clip")
    shares = dict(zip(common, by_rank.tolist(), strict=True))
    # The census adds the names that genealogies seldom hold, and the catalog those of other countries.
    shares |= {text: max(shares.get(text, 0), p) for text, p in table.head(COMMONEST)["text", "p"].rows()}
    shares = _by_the_census(shares, data) if field == "surname" else shares
    return shares | {text: max(shares.get(text, 0), LEAST_SHARE) for text in shipped.forms(field)["text"]}


def names_to_group(data: Path, field: str, model: Path | None = None) -> tuple[Lexicon, Flags, Flags]:
    """The names of the shipped groups, which of them the catalog lists, and which are well known."""
    shares, listed = _known_shares(data, field), shipped.forms(field)["text"]
    texts = sorted(shares)
    share = np.array([shares[text] for text in texts])
    lexicon = Lexicon.build(texts, field, counts=1e8 * share, model=model)
    return lexicon, pl.Series(texts).is_in(listed.implode()).to_numpy(), share >= OWN_RIGHT


def rebuild_spelling_groups(data: Path, target: Path) -> None:
    for field in FIELDS:
        lexicon, listed, well_known = names_to_group(data, field, target / "nets" / "spelling.npz")
        groups = spelling_groups(lexicon, listed, well_known=well_known)
        with replacing(target / "catalog" / f"spellings.{field}.parquet") as draft:
            groups.write_parquet(draft, compression_level=9, statistics=False)


def prepared_arrays() -> dict[str, Arrays]:
    anchors = {f"anchors.{field}": derive_anchors(field).arrays() for field in FIELDS}
    return anchors | {f"known.{field}": derive_known(field) for field in FIELDS}


# In order: each step uses what the earlier ones have written into the package.
STEPS: dict[str, Callable[[Path, Path], None]] = {
    "frequencies": lambda data, target: build_frequencies(data, target / "frequencies"),
    "countries": rebuild_country_names,
    "prepared": lambda _, target: store(prepared_arrays(), target),
    "scripts": lambda data, target: rebuild_scripts(data, target / "names", common_names(data, "surname")),
    "nicknames": lambda data, target: rebuild_nickname_models(data, target / "nicknames"),
    "guesses": rebuild_guessed_nicknames,
    "spelling": rebuild_spelling_model,
    "groups": rebuild_spelling_groups,
    "linkage": rebuild_linkage_model,
}


def check_data(data: Path) -> None:
    if not (data / "ancestry_pairs").is_dir():
        raise BynameError(
            f"{data}: there is no folder ancestry_pairs in it. Give the folder of the data sets."
        )
