"""Writing a report and the index."""

import simkit
from simkit.errors import InputError
from simkit.files import fingerprint, write_file, writing
from simkit.present.page import Picture
from simkit.reports.computing import Computed
from simkit.reports.experiment import Experiment
from simkit.reports.folders import INDEX, INDEX_PAGE, PAGE, RECIPE, Place, recipe_bytes, reports_in
from simkit.reports.recipes import recipe_of
from simkit.reports.replacing import claim, replace_folder, restore
from simkit.reports.wording import INDEX_MARK, index_page, index_text, report_page


def make_way(experiment: Experiment, place: Place) -> None:
    """Refuse, before anything is computed, to overwrite what simkit did not write."""
    index = place.report.parent / INDEX
    with writing(place.report):
        restore(place.report)
        claim(place, experiment.question)
        if index.exists() and not (index.is_file() and INDEX_MARK.encode() in index.read_bytes()):
            raise InputError(f"{index} is in the way: simkit did not write it. Move it, or use --out.")
        for link in (path for path in (index, index.with_name(INDEX_PAGE)) if path.is_symlink()):
            raise InputError(f"{link} is in the way: it is a link to another file. Move it, or use --out.")


def write_report(computed: Computed, place: Place) -> None:
    """Everything is made in memory first, so a failure leaves the old report whole."""
    recipe = recipe_of(computed, place, simkit.__version__)
    page = report_page(computed, recipe)
    charts = {block.file: block.svg for block in page.blocks if isinstance(block, Picture)}
    texts = {name: table.csv() for name, table in computed.tables().items()}
    texts |= {INDEX: page.markdown() + "\n", PAGE: page.web_page()}
    files = charts | {name: text.encode() for name, text in texts.items()}
    recipe["files"] = {name: fingerprint(files[name]) for name in sorted(files)}
    make_way(computed.experiment, place)
    reports = place.report.parent
    unedited_index = index_text(reports_in(reports)).encode()
    with writing(place.report):
        replace_folder(place.report, files | {RECIPE: recipe_bytes(recipe)})
    recipes = reports_in(reports)
    write_file(reports / INDEX, index_text(recipes).encode(), replaces=unedited_index)
    write_file(reports / INDEX_PAGE, index_page(recipes).web_page().encode())
