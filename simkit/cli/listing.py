"""`simkit list`."""

from typing import Annotated

from typer import Argument

from simkit.cli import options


def command(
    kind: Annotated[
        str | None, Argument(help="scenarios, designs, methods, metrics or figures.")
    ] = None,
    plugins: options.Plugins = None,
) -> None:
    """List what can be named. Without a kind, list each in brief."""
    from simkit.cli.printing import print_listing
    from simkit.tasks.listing import KINDS, listing

    for each in [kind] if kind else KINDS:
        table = listing(each, plugins=plugins or [])
        print_listing(each, table if kind else table[["name", "description"]])
