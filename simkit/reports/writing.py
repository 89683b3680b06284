"""Writing a report and the index."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import simkit
from simkit.errors import InputError
from simkit.reports.answers import Answer
from simkit.reports.folders import INDEX, RECIPE, Place, claim, fingerprint, replace_file, replace_folder, reports_in
from simkit.reports.pictures import small_svg
from simkit.reports.recipes import recipe_of
from simkit.reports.wording import INDEX_MARK, PAGE, index_text, report_page


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {str(path)!r}: {error.strerror}. Put that right, or choose another place."
        ) from None


def make_way(place: Place) -> None:
    """Refuse, before anything is computed, to overwrite what simkit did not write."""
    index = place.report.parent / INDEX
    with writing(place.report):
        claim(place.report)
        if index.exists() and not (index.is_file() and INDEX_MARK.encode() in index.read_bytes()):
            raise InputError(f"{index} is in the way: simkit did not write it. Move it, or use --out.")


def write_report(answer: Answer, place: Place) -> None:
    """Everything is made in memory first, so a failure leaves the old report whole."""
    make_way(place)
    recipe = recipe_of(answer, place, simkit.__version__)
    page = report_page(answer, recipe)
    charts = {f"{section.name}.svg": small_svg(finding) for section, finding in answer.findings}
    texts = {name: table.csv() for name, table in answer.tables().items()}
    texts |= {INDEX: page.markdown() + "\n", PAGE: page.web_page(charts)}
    files = charts | {name: text.encode() for name, text in texts.items()}
    recipe["files"] = {name: fingerprint(files[name]) for name in sorted(files)}
    files[RECIPE] = f"{json.dumps(recipe, indent=1, ensure_ascii=False)}\n".encode()
    with writing(place.report):
        replace_folder(place.report, files)
        replace_file(place.report.parent / INDEX, index_text(reports_in(place.report.parent)).encode())
