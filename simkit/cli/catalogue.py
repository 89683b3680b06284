"""The commands that say what there is: `models`, `views` and `explain`."""

import inspect

import typer

import simkit as sk
from simkit import registry
from simkit.batch.declaration import about, measures_table, parameters_table, rulings_table
from simkit.cli.arguments import FormatOption, ModelName, Settings, one_model
from simkit.cli.printing import WHOLE, Format, show_page, show_table
from simkit.present.tables import Table, json_text


def models(form: FormatOption = Format.table) -> None:
    """List the bundled models."""
    rows = [(name.lower(), registry.game(kind), "".join(about(kind)[:1])) for name, kind in registry.models().items()]
    show_table(Table(["model", "game", "about"], rows), form)


def list_views(form: FormatOption = Format.table) -> None:
    """List the views that `simkit view` shows."""
    rows = [
        (name, " ".join(registry.arguments(view)), (inspect.getdoc(view) or "").partition("\n")[0])
        for name, view in registry.views().items()
    ]
    show_table(Table(["view", "arguments", "about"], rows), form)


def explain(model: ModelName, settings: Settings = None, form: FormatOption = Format.table) -> None:
    """Show a model's parameters, rulings and measures, and where each rule comes from."""
    chosen = one_model(model, settings)
    if form == Format.csv:
        show_table(parameters_table(chosen), form)
    elif form == Format.json:
        tables = {"parameters": parameters_table, "rulings": rulings_table, "measures": measures_table}
        about_it = {"model": type(chosen).__name__, "about": about(type(chosen))}
        print(json_text(about_it | {name: table(chosen).records() for name, table in tables.items()}))
    else:
        show_page(sk.explain(chosen), WHOLE if form == Format.table else form)


def register(app: typer.Typer) -> None:
    app.command()(models)
    app.command()(explain)
    app.command("views")(list_views)
