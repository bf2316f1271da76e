"""The section that says which differences between miners are statistically significant."""

from functools import partial

from fimibench.analysis.ranking import scopes
from fimibench.analysis.significance import SIGNIFICANCE, mean_ranks, wilcoxon_tests
from fimibench.report.figures.layout import Chart
from fimibench.report.figures.rank_plot import draw_mean_ranks, height_in_ems
from fimibench.report.figures.style import Theme
from fimibench.report.loading.data import ReportData
from fimibench.report.page import KeyEntry, Section, Table, Value
from fimibench.report.sections.comparisons import PENALTY_NOTE
from fimibench.report.sections.measurements import scope_tags

KEY = [
    KeyEntry(
        "point",
        "In a critical-difference diagram: the mean rank of a miner that ran in all of the cells. "
        "The best rank is 1.",
    ),
    KeyEntry("bar", "Joins miners whose mean ranks differ by less than the critical difference."),
    KeyEntry("CD", f"The critical difference of Nemenyi's test at the {SIGNIFICANCE:.0%} level."),
]
CAVEAT = (
    "The tests treat cells as independent, which the supports of one dataset are not, so they tend "
    "to find too much."
)


def tests(report: ReportData, theme: Theme) -> Section:
    charts = []
    rows: list[list[Value]] = []
    for title, results in scopes(report.results).items():
        if ranks := mean_ranks(results):
            panel = partial(draw_mean_ranks, ranks=ranks, title=title, theme=theme)
            name, height = f"critical difference: {title}", height_in_ems(ranks)
            charts.append(
                Chart(name, [[panel]], {}, tags=scope_tags(results, report), min_height=height)
            )
        rows += [
            [
                *(title, test.faster, test.slower, test.cells, test.differing, test.p_value),
                test.corrected_p_value,
                "yes" if test.corrected_p_value < SIGNIFICANCE else "no",
            ]
            for test in wilcoxon_tests(results)
        ]
    note = (
        f"Wilcoxon's signed-rank test, two-sided, on the logarithms of the {report.measure_name}s "
        f"in the cells that both miners ran. {PENALTY_NOTE}, and times within 5% count as equal. "
        "The corrected p allows for the number of pairs in a ranking, by Holm's method, and is "
        f"significant below {SIGNIFICANCE}."
    )
    p_values = ["p", "corrected p"]
    columns = ["ranking", "miner", "ahead of", "cells", "cells that differ", *p_values]
    formats = dict.fromkeys(p_values, "{:.2g}".format)
    columns.append("significant")
    tags = {"measure": report.measure_name}
    table = Table("wilcoxon", "Wilcoxon tests", note, columns, rows, formats, tags)
    return Section("Significance", CAVEAT, charts, [table])
