"""A woman's surnames: which is her own, which is her husband's, and which may be either."""

from dataclasses import replace

import numpy as np
import polars as pl

from byname.arrays import Ids
from byname.evidence.forms import LONE, ROLES
from byname.evidence.profiles import Fields, Profiles
from byname.evidence.values import Values
from byname.evidence.view import MAN, WOMAN, View

# Most records do not say whether a surname is a married one. The form's tag says what they do show.
# The surname is the bearer's own.
OWN = ROLES["surname"]
# Or it is a bride's; a woman's who may be married; somebody's of unknown sex; or in a query that has only a death.
BRIDES, WOMANS, ANYONES, AT_DEATH = range(LONE + 1, LONE + 5)
# By tag, what it costs to take a surname for a married one. About one bride in ten is a widow.
AS_MARRIED = np.full(AT_DEATH + 1, -np.inf, np.float32)
AS_MARRIED[BRIDES] = -3.3
AS_MARRIED[[WOMANS, ANYONES, ROLES["alias"], ROLES["stem"], ROLES["reading"]]] = -1
# A wife dies under her married name, so that one leads.
AS_MARRIED[AT_DEATH] = 0.5
_UNMARRIED = ["daughter", "child", "granddaughter", "niece", "stepdaughter"]


def by_sex(sexes: Ids) -> Ids:
    """Each record's tag, where nothing but its sex is known."""
    return np.select([sexes == MAN, sexes == WOMAN], [OWN, WOMANS], ANYONES).astype(np.uint8)


def surname_tags(view: View) -> Ids:
    """Each record's tag, by its sex, its kind of entry and its marital status."""
    record_tags = by_sex(view.sexes.take(view.chosen))
    if (event := view.column("event")).count():
        event, principal = event.cast(pl.String).fill_null(""), view.column("principal")
        record_tags[(record_tags != OWN) & ((event == "marriage") & principal).to_numpy()] = BRIDES
        record_tags[((event == "tree") | (event.is_in(["birth", "baptism"]) & principal)).to_numpy()] = OWN
    facts = view.facts("status", "relationship")
    record_tags[facts.filter(pl.col("value").is_in(["single", *_UNMARRIED]))["row"].to_numpy()] = OWN
    return record_tags


def own_and_married(forms: Values, record_tags: Ids) -> Fields:
    """The forms of people's surnames as two fields."""
    rows, married = forms.rows(), forms.tag == ROLES["married"]
    tags = np.where(forms.tag == OWN, record_tags.take(rows), forms.tag)
    if not married.any():
        return {"surname": replace(forms, tag=tags)}
    # A stem follows the name that it is the stem of.
    married[1:] |= married[:-1] & (forms.tag[1:] == ROLES["stem"]) & (rows[1:] == rows[:-1])
    # Beside her husband's surname, another one is her own.
    tags[np.isin(tags, [WOMANS, ANYONES, AT_DEATH]) & (np.bincount(rows, married).take(rows) > 0)] = OWN
    forms = replace(forms, tag=tags)
    return {"surname": forms.where(~married), "married surname": forms.where(married)}


def every_surname(profiles: Profiles) -> Values | None:
    """The forms under which a person may be looked for."""
    own, married = profiles.values.get("surname"), profiles.values.get("married surname")
    if own is None or married is None:
        return own or married
    return own.adding(married)
