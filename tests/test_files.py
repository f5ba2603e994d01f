import os

from byname.files import replacing


def test_a_write_removes_abandoned_drafts_and_leaves_those_in_use(tmp_path):
    abandoned, in_use, others = (
        tmp_path / name
        for name in (".a[1].0123abcd.part.csv", ".a[1].4567abcd.part.csv", ".a1.0123abcd.part.csv")
    )
    for draft in (abandoned, in_use, others):
        draft.touch()
    for draft in (abandoned, others):
        os.utime(draft, (0, 0))
    with replacing(tmp_path / "a[1].csv") as draft:
        draft.write_text("whole")
    assert set(tmp_path.iterdir()) == {in_use, others, tmp_path / "a[1].csv"}
