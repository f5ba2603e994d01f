import polars as pl
import pytest

from byname.errors import BynameError
from byname.reconstitution import Families


def ids(families):
    return {
        (source[-10:], entry, role): own for source, entry, role, own in families.mentions()[:, :4].rows()
    }


def test_no_result_depends_on_the_order_of_files_and_rows(parish, parish_files, parish_truth, tmp_path):
    for file in parish_files:
        table = pl.read_csv(file, infer_schema=False)
        (table if "census" in file.name else table.reverse()).write_csv(tmp_path / file.name)
    again = Families.from_table(
        [tmp_path / file.name for file in reversed(parish_files)],
        parish_truth.with_columns(1000 - pl.col("person").cast(int)),
    )
    assert ids(again) == ids(parish)
    assert again.people().equals(parish.people()) and again.families().equals(parish.families())
    for name, found in (("one.ged", parish), ("other.ged", again)):
        found.write_gedcom(tmp_path / name)
    assert (tmp_path / "one.ged").read_bytes() == (tmp_path / "other.ged").read_bytes()


def test_ids_outlast_later_entries(parish, parish_files, parish_truth):
    registers = Families.from_table([file for file in parish_files if "1851" not in file.name], parish_truth)
    assert ids(registers).items() < ids(parish).items()


def test_ids_outlast_new_numbers_and_file_names(joined):
    header = "id,baptism_date,given,surname,father_given\n"
    first = joined(one=header + "1,1790-03-14,John,Hale,Thomas\n2,1790-03-14,John,Hale,Henry")
    second = joined(
        two=header + "1,1780-01-01,Ann,Lee,Job\n2,1790-03-14,John,Hale,Henry\n3,1790-03-14,John,Hale,Thomas"
    )
    assert first.people()["person_id"].n_unique() == 4
    assert set(first.people().select("person_id", "name", "father").rows()) < set(
        second.people().select("person_id", "name", "father").rows()
    )


def test_ids_outlast_an_earlier_district_with_the_same_household_numbers(joined):
    def district(*surnames):
        return "".join(
            f"{given}{surname},1861,{number},{relationship},{given},{surname},30\n"
            for number, surname in enumerate(surnames, 1)
            for relationship, given in (("head", "John"), ("wife", "Ann"))
        )

    header = "id,census_year,household,relationship,given,surname,age\n"
    alone = joined(one=header + district("Hale", "Wren")).people()
    both = joined(two=header + district("Pike", "Roe") + district("Hale", "Wren")).people()
    assert set(alone["person_id"]) < set(both["person_id"])


def test_an_earlier_result_keeps_ids_when_earlier_entries_are_added(parish, parish_files, parish_truth):
    censuses = Families.from_table([file for file in parish_files if "census" in file.name], parish_truth)
    assert not ids(censuses).items() < ids(parish).items()
    carried = Families.from_table(parish_files, parish_truth, ids=censuses.mentions())
    assert ids(censuses).items() < ids(carried).items()
    assert carried.people()["person_id"].n_unique() == parish.people().height


def test_a_split_persons_id_goes_to_the_larger_part(parish, parish_files, parish_truth):
    baptism = (pl.col("id") == "b1") & (pl.col("role") == "self")
    split = Families.from_table(parish_files, parish_truth.filter(~baptism), ids=parish.mentions()).mentions()
    changed = split.filter(split["person_id"] != parish.mentions()["person_id"])
    assert changed.select("id", "role").rows() == [("b1", "self")]
    assert changed["person_id"].item() not in parish.mentions()["person_id"]


def test_ids_come_only_from_a_result(parish, parish_files, parish_truth):
    with pytest.raises(BynameError, match="not an id that"):
        Families.from_table(parish_files, parish_truth, ids=parish_truth)
    with pytest.raises(BynameError, match="none of these mentions"):
        Families.from_table(
            parish_files, parish_truth, ids=parish.mentions().with_columns(source=pl.col("source") + ".old")
        )
