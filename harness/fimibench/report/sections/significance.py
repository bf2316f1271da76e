"""The section that says which differences between miners are statistically significant."""

from functools import partial

from fimibench.analysis.ranking import scopes
from fimibench.analysis.significance import SIGNIFICANCE, mean_ranks, wilcoxon_tests
from fimibench.report.data import ReportData
from fimibench.report.figures.layout import Chart
from fimibench.report.figures.rank_plot import draw_mean_ranks
from fimibench.report.figures.style import Theme
from fimibench.report.page import Section, Table, Value
from fimibench.report.sections.comparisons import PENALTY_NOTE

DIAGRAM_KEY = (
    "A critical-difference diagram shows the mean rank of each miner that ran in all of the cells, "
    "where 1 is the best. A bar joins miners whose ranks differ by less than the critical "
    f"difference of Nemenyi's test at the {SIGNIFICANCE:.0%} level. The tests treat cells as "
    "independent, which the supports of one dataset are not, so they tend to find too much."
)


def tests(report: ReportData, theme: Theme) -> Section:
    charts = []
    rows: list[list[Value]] = []
    for title, results in scopes(report.results).items():
        if ranks := mean_ranks(results):
            panel = partial(draw_mean_ranks, ranks=ranks, title=title, theme=theme)
            charts.append(Chart(f"critical difference: {title}", [[panel]], {}))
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
    table = Table("wilcoxon", "Wilcoxon tests", note, [*columns, "significant"], rows, formats)
    return Section("Significance", DIAGRAM_KEY, charts, [table])
