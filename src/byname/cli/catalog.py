"""`byname catalog`: looking into the catalog, and keeping one's own."""

from pathlib import Path

import click
import polars as pl

from byname import catalog
from byname.cli import LazyGroup
from byname.cli.guard import OUTPUT
from byname.cli.options import FILE, field_option, model_option
from byname.cli.output import Show, note, output_options
from byname.cli.reading import ReadFile, reading_options
from byname.errors import BynameError
from byname.records import Records, to_csv
from byname.records.layout import counted
from byname.records.reading import TREES
from byname.records.writing import WRITERS

# The model's probability is calibrated, so above a half two names are more likely variants than not.
_LIKELY = pl.col("probability") >= 0.5
# So many entries are named when they are taken back.
_SHOWN = 10


@click.group("catalog", cls=LazyGroup, modules={})
def catalog_command() -> None:
    """See why names are joined, and keep a catalog of your own, which every command honours."""


def _field_of(field: str | None, *names: str) -> str:
    fields = [field] if field else catalog.fields_of(*names)
    if len(fields) > 1:
        raise BynameError(
            f"{', '.join(names)} could be given names or surnames. Add --field given or surname."
        )
    return fields[0]


def _likeliest(names: list[str], listed: list[str], field: str) -> pl.DataFrame:
    """For each name, the listed one that the learned model most expects in its place."""
    from byname.nets import compare_pieces, variants

    found = variants(names, field=field, among=listed, top=1)
    likely = compare_pieces(found["name"], found["variant"], field).filter(_LIKELY)
    return likely.select(name="a", variant="b", score="probability")


def _report(added: int) -> None:
    if added:
        note(f"Added {counted(added, 'entry', 'entries')} to {catalog.own_path()}.")
    else:
        note(f"Nothing new: {catalog.own_path()} says so already.")


@catalog_command.command()
@click.argument("a")
@click.argument("b")
@field_option
@click.option("--region", help="The region, or a place in it; otherwise the default culture.")
@output_options
def why(a: str, b: str, field: str | None, region: str | None, show: Show) -> None:
    """Show whether two names are joined, by which entries, and what the learned model makes of them."""
    from byname.nets import compare_pieces
    from byname.nets.guessing import guessing_catalog

    listed = catalog.why(a, b, field=field, region=region, catalog=guessing_catalog())
    verdict = pl.format("{}, probability {}", "kind", pl.col("probability").round(3))
    learned = [
        compare_pieces(pl.Series([a]), pl.Series([b]), one, region=region).select(
            "a", "b", field=pl.lit(one), method=pl.lit("learned"), joined=_LIKELY, reason=verdict
        )
        for one in listed["field"].unique(maintain_order=True)
    ]
    show(pl.concat([listed, *learned], how="diagonal").sort("field", maintain_order=True))


@catalog_command.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.argument("standard")
@field_option
@click.option("--region", help="Join them in this region only.")
@click.option("--sex", type=click.Choice(["M", "F"], case_sensitive=False), help="The sex of their bearers.")
def join(
    names: tuple[str, ...], standard: str, field: str | None, region: str | None, sex: str | None
) -> None:
    """Make each NAME a form of STANDARD."""
    _report(catalog.join(names, standard, field=_field_of(field, *names, standard), region=region, sex=sex))


@catalog_command.command()
@click.argument("a")
@click.argument("b")
@field_option
def split(a: str, b: str, field: str | None) -> None:
    """Keep two names apart, whatever the shipped catalog says."""
    _report(catalog.split(a, b, field=_field_of(field, a, b)))


@catalog_command.command("list")
@field_option
@output_options
def list_(field: str | None, show: Show) -> None:
    """List your own joins and splits, the oldest first."""
    show(changes := catalog.changes(field=field))
    if changes.is_empty():
        note("You have made no joins or splits.")
    if catalog.fitted_path().exists():
        note(f"The spelling groups are fitted to your records, in {catalog.fitted_path()}.")


@catalog_command.command()
@click.argument("names", nargs=-1, metavar="[NAME [OTHER]]")
@field_option
@click.option(
    "--fit", "whole_fit", is_flag=True, help="Take back `catalog fit`, and use the shipped spelling groups."
)
def undo(names: tuple[str, ...], field: str | None, whole_fit: bool) -> None:
    """Take back your last change, or all your entries about NAME, or those about NAME and OTHER."""
    if whole_fit and (names or field):
        raise BynameError("--fit takes back the whole fit. Give it without names or a field.")
    if whole_fit:
        note("The shipped spelling groups hold again." if catalog.forget_fit() else "No groups were fitted.")
        return
    undone = catalog.undo(*names, field=field)
    for name, standard, kind in undone.select("name", "standard", "kind").head(_SHOWN).iter_rows():
        note(
            f"Took back the split of {name} from {standard}."
            if kind == "split"
            else f"Took back the join of {name} to {standard}."
        )
    if len(undone) > _SHOWN:
        note(f"Took back {len(undone) - _SHOWN:,} more.")


@catalog_command.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@field_option
@click.option("--top", type=click.IntRange(min=1), help="List only this many of the commonest.")
@reading_options
@output_options
def uncatalogued(
    files: tuple[Path, ...],
    field: str | None,
    top: int | None,
    read_file: ReadFile,
    show: Show,
) -> None:
    """List the names in FILES that the catalog lacks, commonest first, with suggested standards.

    Save the list with -o, write yes in its column `accept`, and give it to `byname catalog accept`.
    """
    records = Records.concat([read_file(file) for file in files])
    show(catalog.uncatalogued(records, field=field, top=top, suggest=_likeliest))


@catalog_command.command()
@click.argument("file", type=FILE)
@click.option("--all", "everything", is_flag=True, help='Take every suggestion that is not marked "no".')
def accept(file: Path, everything: bool) -> None:
    """Take the accepted rows of an `uncatalogued` list into your catalog."""
    _report(catalog.accept(file, everything=everything))


@catalog_command.command("import")
@click.argument("file", type=FILE)
@field_option
@click.option("--region", help="The list holds in this region only.")
@click.option(
    "--groups/--pairs",
    default=None,
    help="A line is a standard and its forms, or a name and its standard. Otherwise judged from the file.",
)
def import_(file: Path, field: str | None, region: str | None, groups: bool | None) -> None:
    """Add a two-column list, a list of groups or an exported table to your catalog.

    A line is a name and its standard or, where over a fifth of the lines have more than two names, a standard and
    its forms. A header such as `name, standard` or `variant, canonical` makes it a table. Tabs, commas, semicolons
    or spaces separate the names, and counts are ignored. Give --field unless the table has that column. One
    malformed line stops the import, and nothing is added.
    """
    _report(catalog.import_list(file, field=field, groups=groups, region=region))


@catalog_command.command()
@field_option
@click.option("--region", help="Only the names of this region.")
@click.option("--synonyms", is_flag=True, help="Write a synonyms file for Solr and Elasticsearch.")
@click.option("-o", "--output", type=OUTPUT, help="A table (.csv, .parquet, ...) or a synonyms file (.txt).")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def export(field: str | None, region: str | None, synonyms: bool, output: Path | None, force: bool) -> None:
    """Write out the whole catalog, with your own entries."""
    if output:
        if synonyms and output.exists() and output.suffix.lower() in (*TREES, *WRITERS):
            raise BynameError(
                f"{output}: this file is not a list of synonyms, so it is kept. Choose another name."
            )
        catalog.export(output, field=field, region=region, as_synonyms=synonyms, force=force)
    elif synonyms:
        click.echo(catalog.synonyms(field or "given", region=region).encode(), nl=False)
    else:
        click.echo(to_csv(catalog.entries(field=field, region=region)), nl=False)


@catalog_command.command()
def path() -> None:
    """Print where your own catalog is kept. Set BYNAME_CATALOG to keep it elsewhere."""
    click.echo(catalog.own_path())


@catalog_command.command()
@click.argument("files", type=FILE, nargs=-1, required=True)
@click.option("--links", type=FILE, help="Links between two FILES, or within one, as `link` writes them.")
@field_option
@model_option
@output_options
@reading_options
def learn(
    files: tuple[Path, ...],
    links: Path | None,
    field: str | None,
    model: Path | None,
    show: Show,
    read_file: ReadFile,
) -> None:
    """Propose catalog entries from the spellings in your records, for you to review."""
    from byname.training.groups import learn_catalog

    proposals = learn_catalog([read_file(file) for file in files], links=links, field=field, model=model)
    show(proposals)
    note(
        "Write yes under accept in the rows that are right, then run: byname catalog accept FILE"
        if len(proposals)
        else "No spelling was found that the catalog lacks."
    )


@catalog_command.command()
@click.argument("files", type=FILE, nargs=-1, required=True)
@model_option
@reading_options
def fit(files: tuple[Path, ...], model: Path | None, read_file: ReadFile) -> None:
    """Fit the spelling groups to the names in FILES, for better keys there. No review is needed.

    Give all the files whose keys are to meet. `byname catalog undo --fit` goes back to the shipped groups.
    """
    from byname.training.groups import fit_catalog

    for field, names, standards in fit_catalog([read_file(file) for file in files], model=model).iter_rows():
        note(f"{names:,} {'given names' if field == 'given' else 'surnames'} are in {standards:,} groups.")
    note(f"Kept in {catalog.fitted_path()}. Keys have changed, so standardize your files again.")
