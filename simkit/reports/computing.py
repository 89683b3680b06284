"""An experiment, computed: its findings, its judgements and the tables that hold their figures."""

from contextlib import chdir
from dataclasses import dataclass
from typing import Any

from simkit.present.finding import Finding
from simkit.present.tables import Table
from simkit.reports.expectations import Judgement
from simkit.reports.experiment import Experiment
from simkit.reports.schema import within
from simkit.reports.sections import Section

EXPECTATIONS_CSV = "expectations.csv"
DIGITS = 9
"""A CSV's significant digits. Further ones hold floating-point noise, which would change the file for nothing."""


@dataclass(frozen=True)
class Computed:
    experiment: Experiment
    findings: list[tuple[Section, Finding]]
    judgements: list[Judgement]

    @property
    def verdict(self) -> str:
        return self.findings[0][1].verdict

    def tables(self) -> dict[str, Table]:
        """Every figure, by the name of its CSV file."""
        tables = {f"{section.name}.csv": Table.of(finding.table) for section, finding in self.findings}
        if self.judgements:
            rows = [(j.expected, j.found.value, j.found.low, j.found.high, j.status) for j in self.judgements]
            tables[EXPECTATIONS_CSV] = Table(["expectation", "mean", "low", "high", "result"], rows)
        return {name: Table(t.columns, [list(map(_rounded, row)) for row in t.rows]) for name, t in tables.items()}


def _rounded(cell: Any) -> Any:
    return float(f"{cell:.{DIGITS}g}") + 0.0 if isinstance(cell, float) else cell  # adding 0.0 turns -0.0 into 0.0


def compute(experiment: Experiment, **options: Any) -> Computed:
    """Run every section and expectation. The options are those that move no figure, such as `workers`."""
    findings, judgements = [], []
    with within(experiment.path), chdir(experiment.path.parent):
        for section in experiment.sections:
            with within(f"section {section.title!r}"):
                findings.append((section, section.run(**options)))
        for number, expectation in enumerate(experiment.expectations, 1):
            with within(f"expectation {number}"):
                judgements += expectation.judge(**options)
    return Computed(experiment, findings, judgements)
