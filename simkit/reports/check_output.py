"""The results of a check, for people and as JUnit XML."""

from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree

from simkit.present.page import Block, Page
from simkit.present.tables import Figure, Table
from simkit.present.wording import listed
from simkit.reports.checking import Checked
from simkit.reports.differences import Difference
from simkit.reports.expectations import Judgement
from simkit.reports.wording import tally
from simkit.text import printable

_MOST_ROWS_A_FILE = 6
_MOST_ROWS_IN_XML = 200
_WIDEST_CELL = 80
_AFTER_AN_UPGRADE = {
    "moved": "A figure marked moved has really moved: it is exact, or it moved by more than its sampling error.",
    "resampled": "A figure marked resampled moved within its sampling error, which is no failure.",
    "reshaped": "A table marked reshaped has lost rows or columns, whose figures could not be compared.",
    "reworded": "What is marked reworded has other words, rows or columns, which is no failure.",
}
_ADVICE = {
    **dict.fromkeys(
        ("moved", "stale", "missing", "reshaped", "resampled", "reworded"),
        "If this is meant, run simkit report and commit the result.",
    ),
    "edited": "An edited file is not as simkit wrote it. Change the experiment instead, and run simkit report.",
    "orphaned": "An orphaned report has lost its experiment. Delete its folder, then run simkit report.",
}
_XML_TAGS = {"fail": "failure", "too close to call": "skipped"}


def problem_table(result: Checked, most_a_file: int) -> Table:
    """Failures first. Of what is no failure, only each file's largest change."""
    groups: dict[tuple[str, str, bool], list[Difference]] = {}
    for problem in sorted(result.problems, key=lambda problem: not problem.fails):
        groups.setdefault((problem.kind, problem.file, problem.fails), []).append(problem.difference)
    rows = []
    for (kind, file, fails), differences in groups.items():
        most = most_a_file if fails else 1
        rest = [Difference(f"and {left:,} more")] if (left := len(differences) - most) > 0 else []
        for found in differences[:most] + rest:
            change, cell = ("", str) if found.change is None else (Figure(f"{found.change:+.3g}"), Figure)
            rows.append(
                [kind, file, _short(found.where), cell(_short(found.committed)), cell(_short(found.now)), change]
            )
    table = Table(["problem", "file", "where", "committed", "now", "change"], rows)
    return table.pick([index for index in range(len(table.columns)) if any(row[index] for row in rows)])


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
    if upgraded := [result for result in results if result.other_simkit and result.problems]:
        names = listed((result.name for result in upgraded), most=4)
        writers = listed(sorted({result.other_simkit for result in upgraded}))
        met = {problem.kind for result in upgraded for problem in result.problems}
        news = f"simkit has changed since {writers} wrote {names}: its trials, defaults and words may differ."
        blocks.append(" ".join([news, *(words for kind, words in _AFTER_AN_UPGRADE.items() if kind in met)]))
    blocks += dict.fromkeys(advice for kind, advice in _ADVICE.items() if kind in kinds)
    if statuses["too close to call"]:
        blocks.append('An interval that straddles a bound is too close to call. Raise trials, or use method = "exact".')
    bad = sum(result.failed or bool(result.error) for result in results)
    still = "no figure moved" + " beyond its sampling error" * ("resampled" in kinds)
    closing = f"FAILED: {bad} of {len(results)} checked." if bad else f"OK: {len(results)} checked, and {still}."
    judgements = [judgement for result in results for judgement in result.judgements]
    return Page([*blocks, f"{closing} {tally(judgements)}" if judgements else closing])


def junit_xml(results: Sequence[Checked]) -> bytes:
    """A test case for each report and each expectation. One that is too close to call counts as skipped."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="simkit check")

    def case(result: Checked, name: str, seconds: float, tag: str | None, message: str, text: str = "") -> None:
        names = {"classname": _xml_text(result.name), "name": _xml_text(name), "time": f"{seconds:.3f}"}
        element = ElementTree.SubElement(suite, "testcase", names)
        if tag:
            ElementTree.SubElement(element, tag, message=_xml_text(message)).text = _xml_text(text)

    for result in results:
        tag = "error" if result.error else "failure" if any(p.fails for p in result.problems) else None
        message = result.error or ", ".join(dict.fromkeys(f"{p.file} {p.kind}" for p in result.problems))
        details = Page([problem_table(result, _MOST_ROWS_IN_XML)]).text() if result.problems else ""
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
