"""The command that opens the explorer in a browser."""

from typing import Annotated, Unpack

import typer

from simkit.batch.options import Options, RunOptions
from simkit.cli.arguments import ModelName, Settings, one_model, runs
from simkit.views.explorer import require
lazy from simkit.views.explorer.server import serve


def explore(
    model: ModelName,
    settings: Settings = None,
    port: Annotated[
        int, typer.Option("--port", min=1024, max=65000, metavar="N", help="The port, or the next that is free.")
    ] = 8866,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
    **options: Unpack[RunOptions],
) -> None:
    """Open sliders and a live chart in the browser. The page follows edits to your model's file.

    It plays 4,000 trials a redraw unless --trials says otherwise.
    """
    one_model(model, settings)  # bad input is refused here, not in the browser
    Options.of(**options)
    require("voila")
    serve(model, settings or [], options, port, not no_browser)


def register(app: typer.Typer) -> None:
    app.command()(runs(explore))
