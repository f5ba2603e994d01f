"""Time and memory of reading a synthetic tree: byname against the Python GEDCOM libraries.

    pip install fastgedcom ged4py python-gedcom gedcom-lite gedcomkit

Each reader runs in a process of its own. Times leave out imports; memory is the process's peak.
A peer only builds its tree of lines, while `byname.read` also parses names, dates and places.
"""

import random
import sys
import tempfile
import time
import uuid
from importlib.metadata import distributions
from pathlib import Path

from harness import apart, heading, options_parser, row

from byname.data import rows

# For each reader: its package, its imports, and an expression that reads `path` and counts the people.
READERS = {
    "byname.read": ("byname", "from byname.records import read, trees", "len(read(path))"),
    "byname, GEDCOM alone": (
        "byname",
        "from byname.records.gedcom import read_gedcom",
        "len(read_gedcom(path).people)",
    ),
    "fastgedcom": (
        "fastgedcom",
        "from fastgedcom.parser import strict_parse",
        "sum(1 for _ in strict_parse(path).get_records('INDI'))",
    ),
    "python-gedcom": (
        "python-gedcom",
        "from gedcom.parser import Parser; parser = Parser()",
        "parser.parse_file(path) or sum(e.get_tag() == 'INDI' for e in parser.get_root_child_elements())",
    ),
    "gedcom-lite": ("gedcom_lite", "from gedcom_lite import parse", "len(parse(path).find_records('INDI'))"),
    "gedcomkit (Rust)": (
        "gedcomkit",
        "from gedcomkit import Gedcom",
        "len(Gedcom.parse(open(path, 'rb').read()).individuals())",
    ),
    "ged4py": ("ged4py", "from ged4py import GedcomReader", "len(list(GedcomReader(path).records0('INDI')))"),
}

MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
SYLLABLES = [
    start + vowel + end for start in "bdfghklmnprstw" for vowel in "aeiou" for end in ("", "l", "n", "r")
]


def write_tree(path: Path, count: int) -> None:
    """Families of two parents and two children; a surname for every five people and a town for every ten."""
    rng = random.Random(0)

    def words(how_many: int) -> list[str]:
        return ["".join(rng.choices(SYLLABLES, k=rng.randint(2, 3))).title() for _ in range(how_many)]

    def skewed(choices: list[str]) -> str:
        return choices[int(len(choices) * rng.random() ** 3)]

    def event(tag: str, year: int) -> list[str]:
        day = f"{rng.randint(1, 28)} {rng.choice(MONTHS)} {year}"
        date = rng.choices([day, f"{year}", f"ABT {year}", f"BEF {day}"], [70, 15, 12, 3])[0]
        return [f"1 {tag}", f"2 DATE {date}", f"2 PLAC {skewed(places)}"]

    states = [name for name, within, *_ in rows("places/provinces.tsv") if within == "usa"]
    counties = [f"{county}, {rng.choice(states)}, USA" for county in words(500)]
    places = [f"{town}, {rng.choice(counties)}" for town in words(count // 10 + 1)]
    givens, surnames = [*words(3000), "René", "Søren"], [*words(count // 5 + 1), "Müller"]
    lines = ["0 HEAD", "1 SOUR bench", "1 GEDC", "2 VERS 5.5.1", "2 FORM LINEAGE-LINKED", "1 CHAR UTF-8"]
    families = []
    for family in range(count // 4):
        surname, year, first = skewed(surnames), rng.randint(1650, 1900), 4 * family
        for member in range(4):
            given = " ".join(skewed(givens) for _ in range(rng.choice([1, 1, 2])))
            born = year + (25 + member if member > 1 else member)
            lines += [
                f"0 @I{first + member}@ INDI",
                f"1 NAME {given} /{skewed(surnames) if member == 1 else surname}/",
            ]
            lines += [f"1 SEX {'MF'[member % 2]}", *event("BIRT", born)]
            lines += event("DEAT", born + rng.randint(30, 90)) if rng.random() < 0.7 else []
            lines += [f"1 _UID {uuid.UUID(int=rng.getrandbits(128))}"] if rng.random() < 0.3 else []
            lines += ["1 NOTE Named in the par", "2 CONC ish register."] if rng.random() < 0.1 else []
            lines.append(f"1 {'FAMS' if member < 2 else 'FAMC'} @F{family}@")
        families += [f"0 @F{family}@ FAM", f"1 HUSB @I{first}@", f"1 WIFE @I{first + 1}@"]
        families += [f"1 CHIL @I{first + 2}@", f"1 CHIL @I{first + 3}@", *event("MARR", year + 24)]
    path.write_text("\n".join([*lines, *families, "0 TRLR", ""]), encoding="utf-8")


def measure(reader: str, path: Path, people: int) -> tuple[float, float]:
    """Seconds on the clock and of the processor."""
    _, imports, count = READERS[reader]
    names = {"path": str(path)}
    # This script has the name of python-gedcom's module.
    sys.path.remove(str(Path(__file__).parent.resolve()))
    exec(imports, names)
    start, used = time.perf_counter(), time.process_time()
    if (found := eval(count, names)) != people:
        raise SystemExit(f"{reader} found {found} people of {people}")
    return time.perf_counter() - start, time.process_time() - used


def main() -> None:
    parser = options_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=1, help="the best time counts")
    parser.add_argument("--readers", nargs="+", choices=READERS, default=list(READERS))
    options = parser.parse_args()
    people = 10_000 if options.quick else 100_000
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts at its parent's, so this process stays small.
        path, tenth = Path(folder, "tree.ged"), Path(folder, "tenth.ged")
        apart(write_tree, path, people)
        apart(write_tree, tenth, people // 10)
        print(f"{people:,} people, {path.stat().st_size / 1e6:.0f} MB")
        heading("Reader", "Seconds", "CPU seconds", "Peak MB", "Time / byname.read")
        times = {}
        for reader in dict.fromkeys(["byname.read", *options.readers]):
            if not any(distributions(name=READERS[reader][0])):
                print(f"{reader} is not installed", file=sys.stderr)
                continue
            runs = (apart(measure, reader, path, people) for _ in range(options.repeats))
            (times[reader], used), memory = min(runs)
            ratio = times[reader] / times["byname.read"]
            row(reader, f"{times[reader]:.2f}", f"{used:.2f}", f"{memory:.0f}", f"{ratio:.1f}")
        (small, _), _ = apart(measure, "byname.read", tenth, people // 10)
    print(f"\nTen times the people take byname.read {times['byname.read'] / small:.1f} times as long.")


if __name__ == "__main__":
    main()
