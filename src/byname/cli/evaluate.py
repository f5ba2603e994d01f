"""`byname evaluate`: measuring against known answers. Each subcommand's module is imported when it runs."""

import importlib
from pathlib import Path

import click

from byname.cli.options import FILE

SUBCOMMANDS = ("records", "nicknames", "pairs", "links")


class _Subcommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUBCOMMANDS:
            return None
        module = importlib.import_module(f"byname.cli.evaluate_{cmd_name}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command


@click.group("evaluate", cls=_Subcommands)
def evaluate_command() -> None:
    """Measure methods and links against known answers."""


plot_option = click.option("--plot", type=FILE, help="Draw the figures to a .png, .svg or .pdf file.")


def forced() -> bool:
    """Whether the running command has --force, which covers every file that it writes."""
    return bool(click.get_current_context().params["force"])


def check_plot(plot: Path | None) -> None:
    """Refuse a --plot that could not be written, before any work."""
    if plot:
        from byname.evaluation.figures import check_figure_target

        check_figure_target(plot, force=forced())
