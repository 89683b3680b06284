"""The results of a check, for people and as JUnit XML."""

from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree

from simkit.present.page import Block, Page
from simkit.present.tables import Table, printable
from simkit.reports.checking import Checked
from simkit.reports.differences import Difference
from simkit.reports.expectations import Judgement
from simkit.reports.wording import tally

_MOST_ROWS_A_FILE = 6
_MOST_ROWS_IN_XML = 200
_WIDEST_CELL = 80
_ADVICE = {
    **dict.fromkeys(("moved", "stale", "missing"), "If this is meant, run simkit report and commit the result."),
    "edited": "An edited file is not as simkit wrote it. Change the experiment instead, and run simkit report.",
    "orphaned": "An orphaned report has lost its experiment. Delete its folder, then run simkit report.",
}
_XML_TAGS = {"fail": "failure", "too close to call": "skipped"}


def problem_table(result: Checked, most_a_file: int) -> Table:
    groups: dict[tuple[str, str], list[Difference]] = {}
    for problem in result.problems:
        groups.setdefault((problem.kind, problem.file), []).append(problem.difference)
    rows = []
    for key, differences in groups.items():
        rest = [Difference(f"and {left:,} more")] if (left := len(differences) - most_a_file) > 0 else []
        for found in differences[:most_a_file] + rest:
            change = "" if found.change is None else f"{found.change:+.3g}"
            rows.append([*key, *map(_short, (found.where, found.committed, found.now)), change])
    names = ["problem", "file", "where", "committed", "now", "change"]
    used = [index for index in range(len(names)) if any(row[index] for row in rows)]
    return Table([names[index] for index in used], [[row[index] for index in used] for row in rows])


def _short(cell: str) -> str:
    return cell if len(cell) <= _WIDEST_CELL else cell[: _WIDEST_CELL - 3] + "..."


def unmet_table(judgements: Sequence[Judgement]) -> Table:
    rows = [(j.status, j.expected, j.found_words) for j in judgements if j.status != "pass"]
    return Table(["result", "expectation", "found"], rows)


def outcome_page(results: Sequence[Checked]) -> Page:
    """What went wrong in each report, what to do about it, and one closing line."""
    blocks: list[Block] = []
    for result in results:
        tables = (problem_table(result, _MOST_ROWS_A_FILE), unmet_table(result.judgements))
        if shown := [table for table in tables if table.rows]:
            blocks += [f"{result.name}:", *shown]
    kinds = {problem.kind for result in results for problem in result.problems}
    statuses = Counter(judgement.status for result in results for judgement in result.judgements)
    blocks += dict.fromkeys(advice for kind, advice in _ADVICE.items() if kind in kinds)
    if statuses["too close to call"]:
        blocks.append('An interval that straddles a bound is too close to call. Raise trials, or use method = "exact".')
    bad = sum(result.failed or bool(result.error) for result in results)
    closing = (
        f"FAILED: {bad} of {len(results)} checked." if bad else f"OK: {len(results)} checked, and no figure moved."
    )
    judgements = [judgement for result in results for judgement in result.judgements]
    return Page([*blocks, f"{closing} {tally(judgements)}" if judgements else closing])


def junit(results: Sequence[Checked]) -> bytes:
    """A test case for each report and each expectation. One that is too close to call counts as skipped."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="simkit check")

    def case(result: Checked, name: str, seconds: float, tag: str | None, message: str, text: str = "") -> None:
        names = {"classname": _xml_text(result.name), "name": _xml_text(name), "time": f"{seconds:.3f}"}
        element = ElementTree.SubElement(suite, "testcase", names)
        if tag:
            ElementTree.SubElement(element, tag, message=_xml_text(message)).text = _xml_text(text)

    for result in results:
        tag = "error" if result.error else "failure" if result.problems else None
        message = result.error or ", ".join(dict.fromkeys(f"{p.file} {p.kind}" for p in result.problems))
        details = problem_table(result, _MOST_ROWS_IN_XML).text() if result.problems else ""
        case(result, "the report is reproduced", result.seconds, tag, message, details)
        for judged in result.judgements:
            case(result, judged.expected, 0, _XML_TAGS.get(judged.status), f"{judged.status}: {judged.found_words}")
    suite.set("tests", str(len(suite)))
    for count, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(count, str(len(suite.findall(f"testcase/{tag}"))))
    suite.set("time", f"{sum(result.seconds for result in results):.3f}")
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"


def _xml_text(text: str) -> str:
    """XML forbids control characters and these two non-characters, even escaped."""
    return printable(text, lines=True).translate({0xFFFE: None, 0xFFFF: None})
