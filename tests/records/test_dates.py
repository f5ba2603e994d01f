from datetime import date, timedelta

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from byname.records.dates import parse_age_column, parse_date, parse_date_column

EPOCH = date(1970, 1, 1)


def iso(day):
    return None if day is None else (EPOCH + timedelta(day)).isoformat()


def column(*cells):
    return parse_date_column(pl.Series(cells, dtype=pl.String))


def ends(text):
    found = parse_date(text)
    assert column(text).row(0) == (*found, False)
    return iso(found.start), iso(found.end)


@pytest.mark.parametrize(
    "text",
    [
        *("3 SEP 1850", "03 sep 1850", "1850-09-03", "1850/9/3", "18500903", "1850-09-03 00:00:00"),
        *("1850-09-03T10:15:00Z", "September 3rd, 1850", "Tuesday, 3 Sept. 1850", "3-Sep-1850", "3Sep1850"),
        *("3. September 1850", "3 de septiembre de 1850", "3 settembre 1850", "3 września 1850"),
        *("3 сентября 1850 г.", "3. syyskuuta 1850", "1850. szeptember 3.", "1850年9月3日", "3.IX.1850"),
        *("3 7ber 1850", "3 7bris 1850", "3 VIIbre 1850", "die 3 Septembris 1850", "3 Sep 1850 [sic]"),
        *("INT 3 SEP 1850 (the Tuesday after 1 Sep)", "GREGORIAN 3 SEP 1850", "@#DGREGORIAN@ 3 SEP 1850"),
    ],
)
def test_one_day_however_written(text):
    assert ends(text) == ("1850-09-03", "1850-09-03")


@pytest.mark.parametrize("month", range(1, 13))
def test_english_months_long_and_short(month):
    day = date(1850, month, 3)
    for layout in ("%b %d, %Y", "%d %B %Y"):
        assert ends(day.strftime(layout)) == (day.isoformat(), day.isoformat())


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("1840", "1840-01-01", "1840-12-31"),
        ("1840.0", "1840-01-01", "1840-12-31"),
        ("1,840", "1840-01-01", "1840-12-31"),
        ("1840-00-00", "1840-01-01", "1840-12-31"),
        ("FEB 1840", "1840-02-01", "1840-02-29"),
        ("??.02.1840", "1840-02-01", "1840-02-29"),
        ("1840-02", "1840-02-01", "1840-02-29"),
        ("ABT 1850", "1848-01-01", "1852-12-31"),
        ("um 1850?", "1848-01-01", "1852-12-31"),
        ("c.1850", "1848-01-01", "1852-12-31"),
        ("CAL 1850", "1849-01-01", "1851-12-31"),
        ("EST 1850", "1845-01-01", "1855-12-31"),
        ("ABT 1 JUN 1850", "1850-03-01", "1850-09-01"),
        ("BEF 1850", None, "1850-12-31"),
        ("avant 1850", None, "1850-12-31"),
        ("TO 1850", None, "1850-12-31"),
        ("AFT 3 MAR 1850", "1850-03-03", None),
        ("> 1850", "1850-01-01", None),
        ("FROM 1850", "1850-01-01", None),
        ("BET 1850 AND 1855", "1850-01-01", "1855-12-31"),
        ("FROM MAR 1850 TO 2 JUN 1851", "1850-03-01", "1851-06-02"),
        ("BET 3 AND 5 MAR 1850", "1850-03-03", "1850-03-05"),
        ("1850-55", "1850-01-01", "1855-12-31"),
        ("1850 or 51", "1850-01-01", "1851-12-31"),
        ("1850-03-04/1850-05-06", "1850-03-04", "1850-05-06"),
        ("1850s", "1850-01-01", "1859-12-31"),
        ("185?", "1850-01-01", "1859-12-31"),
        ("1602/3", "1602-01-01", "1603-12-31"),
        ("12 FEB 1602/3", "1603-02-12", "1603-02-12"),
        ("12 FEB 1699/00", "1700-02-12", "1700-02-12"),
        ("12 JUN 1602/3", "1602-06-12", "1603-06-12"),
        ("29 FEB 1700", "1700-02-28", "1700-03-01"),
        ("Q2 1850", "1850-04-01", "1850-06-30"),
        ("Jun qtr 1850", "1850-04-01", "1850-06-30"),
        ("Jan-Feb-Mar 1850", "1850-01-01", "1850-03-31"),
    ],
)
def test_a_date_is_a_range(text, start, end):
    assert ends(text) == (start, end)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("@#DJULIAN@ 5 OCT 1582", "1582-10-15"),  # the first day of the Gregorian calendar
        ("JULIAN 25 OCT 1917", "1917-11-07"),  # the October Revolution
        ("@#DFRENCH R@ 1 VEND 1", "1792-09-22"),
        ("FRENCH_R 9 THER 2", "1794-07-27"),
        ("18 brumaire an VIII", "1799-11-09"),
        ("@#DHEBREW@ 5 IYR 5708", "1948-05-14"),
        ("HEBREW 1 TSH 5784", "2023-09-16"),
        ("HEBREW 14 ADS 5784", "2024-03-24"),  # Purim, in a leap year
        ("HEBREW 14 ADS 5783", "2023-03-07"),  # and in a common one
        ("HEBREW 14 ADR 5783", "2023-03-07"),
    ],
)
def test_other_calendars_are_converted(text, day):
    assert ends(text) == (day, day)


def test_the_best_year():
    found = column("ABT 1850", "BET 1850 AND 1854", "BEF 1850", "1602/3", "44 B.C.", "ABT 2 JAN 1850")
    assert found["year"].to_list() == [1850, 1852, 1850, 1603, -43, 1850]


def test_day_and_month_are_not_guessed():
    assert ends("03/04/1850") == ("1850-03-04", "1850-04-03")
    assert ends("13/04/1850") == ends("04/13/1850") == ("1850-04-13", "1850-04-13")


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        (["25/12/1850"], ("1850-04-03", "1850-04-03")),
        (["abt 12/25/1850"], ("1850-03-04", "1850-03-04")),
        (["25/12/1850", "12/25/1850"], ("1850-03-04", "1850-04-03")),
        (["1850-12-25", "99/12/1850"], ("1850-03-04", "1850-04-03")),
    ],
)
def test_a_column_may_prove_its_order(others, expected):
    found = column("03/04/1850", "on 03/04/1850", *others)
    assert tuple(map(iso, found.row(0)[:2])) == tuple(map(iso, found.row(1)[:2])) == expected


@pytest.mark.parametrize(
    "text",
    ["9999", "9999-12-31", "0", "0000", "-999", "31 FEB 1850", "29 FEB 1900", "3/4/50", "12 March", "soon"],
)
def test_an_impossible_date_is_missing_and_flagged(text):
    assert parse_date(text) is None
    assert column(text).row(0) == (None, None, None, True)


def test_a_missing_date_is_not_flagged():
    assert column(None, "", " ", "?", "Unknown", "n/a").unique().rows() == [(None, None, None, False)]


def test_columns_of_numbers_and_dates():
    assert parse_date_column(pl.Series([1840.0, None, float("nan")]))["year"].to_list() == [1840, None, None]
    assert parse_date_column(pl.Series([date(1840, 2, 3)]))["year"].to_list() == [1840]
    assert column().schema == column("1840").schema


@given(
    st.lists(st.dates(date(1000, 1, 1), date(2020, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(["%Y-%m-%d", "%d %b %Y", "ABT %d %b %Y", "EST %b %Y", "BEF %b %Y", "AFT %d %b %Y"]),
)
def test_a_column_agrees_with_its_cells(days, layout):
    texts = [day.strftime(layout) for day in days]
    assert column(*texts).drop("impossible").rows() == [parse_date(text) for text in texts]


@given(st.lists(st.sampled_from([*"0139/-. ?<", "1850", "12", "MAR", "ABT", " TO ", "Q", "ADS", "BC", "½"])))
def test_any_text_gives_an_ordered_range_or_none(tokens):
    text = "".join(tokens)
    found = parse_date(text)
    assert found is None or None in found or found.start <= found.end
    least, most = parse_age_column(pl.Series([text])).row(0)
    assert most is None or 0 <= least <= most


@pytest.mark.parametrize(
    ("texts", "days"),
    [
        (["34", "34.0", "34y", "34 years", "34 Jahre", "34 ans", "34 años", "aged 34"], (12418, 12783)),
        (["3m", "3 mos.", "3/12", "3 Monate", "3 meses"], (91, 121)),
        (["6/12"], (182, 213)),
        (["2 weeks", "2w", "2/52"], (14, 21)),
        (["34y 2m", "34 2/12", "34 años y 2 meses"], (12479, 12509)),
        (["2½", "2 1/2", "2.5", "2,5"], (913, 1095)),
        (["5 days"], (5, 5)),
        (["infant", "INFANT", "0", "< 1y", "under 1"], (0, 365)),
        (["stillborn", "3 hours"], (0, 0)),
        (["> 21y", "over 21", "21+", "of full age"], (7670, None)),
        (["30-35", "30 to 35 years"], (10957, 13148)),
        ([None, "", "?", "999", "-1", "1/0", "farmer", "3 4"], (None, None)),
    ],
)
def test_ages(texts, days):
    for found in parse_age_column(pl.Series(texts)).rows():
        assert found == pytest.approx(days, abs=1)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("@#DHIJRI@ 1 MUHAR 1300", "1882-11-12", "1882-11-12"),
        ("12 Rabi al-Awwal 1300 A.H.", "1883-01-21", "1883-01-21"),
        ("@#DJALALI@ 1 FARVA 1300", "1921-03-21", "1921-03-21"),
        ("22 Bahman 1357", "1979-02-11", "1979-02-11"),
        ("30 Esfand 1403", "2025-03-20", "2025-03-20"),
        ("SWEDISH 30 FEB 1712", "1712-03-11", "1712-03-11"),
        ("1700-03-01 (Swedish)", "1700-03-11", "1700-03-11"),
        ("12d 11m 1720", "1721-01-12", "1721-01-12"),
        ("12th day of the 11th month 1720/1", "1721-01-12", "1721-01-12"),
        ("3 mo. 1701", "1701-05-01", "1701-05-31"),
        ("3d 2m 1760", "1760-02-03", "1760-02-03"),
        ("APX 1731", "1729-01-01", "1733-12-31"),
        ("[12]3 Mar 1850", "1850-03-01", "1850-03-31"),
        ("1_ Mar 1850", "1850-03-01", "1850-03-31"),
        ("3 * 1850", "1850-01-01", "1850-12-31"),
        ("5 Smudge 1850", "1850-01-01", "1850-12-31"),
        ("185[13]", "1851-01-01", "1853-12-31"),
    ],
)
def test_other_calendars_and_uncertain_digits(text, first, last):
    found = parse_date(text)
    assert [str(date(1970, 1, 1) + timedelta(day)) for day in found[:2]] == [first, last]


def test_a_date_in_an_unknown_calendar_is_not_taken_for_gregorian():
    assert parse_date("@#DMAYAN@ 1300") is None


def test_an_age_that_a_spreadsheet_saved_as_a_date_is_no_count_of_years():
    ages = parse_age_column(pl.Series(["6/12", "12-Jun", "Jun-12", "06-Dec", "3-Apr"]))
    assert ages.rows() == [(182, 213)] + [(None, None)] * 4


def test_doubt_after_an_age_widens_it():
    ages = parse_age_column(pl.Series(["about 40", "40 años (al parecer)", "como de 40 años", "40"]))
    assert ages.n_unique() == 2
    assert ages.row(0) == ages.row(1) == ages.row(2)


@pytest.mark.parametrize(
    "text", ["not before 1850", "no earlier than 1850", "nicht vor 1850", "pas avant 1850"]
)
def test_not_before_is_after(text):
    assert ends(text) == ("1850-01-01", None)


@pytest.mark.parametrize(
    "text",
    ["not after 1850", "no later than 1850", "nicht nach 1850", "1850 or earlier", "not known, before 1850"],
)
def test_not_after_is_before(text):
    assert ends(text) == (None, "1850-12-31")
