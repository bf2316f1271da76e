"""A report's tables and figures go into a two-column paper as they are."""

import re
import shutil
import subprocess

import pytest

from fimibench.report import render
from fimibench.report.page import Table
from fimibench.report.writers import latex
from made_runs import rows, write_run, write_troubled_run

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def compile_paper(folder, body):
    """Return the complaints of pdflatex, and the factors by which it had to shrink tables."""
    preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}"
    spy = (
        r"\makeatletter\let\own\Gscale@box\def\Gscale@box#1{\typeout{scale #1}\own{#1}}\makeatother"
    )
    text = "\n".join([preamble, spy, r"\begin{document}", *body, r"\end{document}"])
    (folder / "paper.tex").write_text(text, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=200)
    log = (folder / "paper.log").read_text("latin-1")
    assert done.returncode == 0, log[-2000:]
    complaints = re.findall(r"^(?:Overfull|Missing character|.*Float too large).*", log, re.M)
    return complaints, [float(factor) for factor in re.findall(r"^scale ([\d.]+)", log, re.M)]


def floats(folder, environment, pattern):
    for number, path in enumerate(sorted(folder.glob(pattern))):
        name = path.relative_to(folder).as_posix()
        content = rf"\input{{{name}}}"
        if path.suffix == ".pdf":
            content = rf"\includegraphics[width=\linewidth]{{{name}}}"
        caption = rf"\caption{{{latex.escape(path.stem)}}}"
        yield rf"\begin{{{environment}}}[tp]\centering{caption}{content}\end{{{environment}}}"
        if number % 12 == 11:
            yield r"\clearpage"
    yield r"\clearpage"


@needs_latex
@pytest.mark.parametrize(("size", "star"), [("column", ""), ("page", "*")])
def test_every_table_and_figure_fits_a_two_column_paper(tmp_path, size, star):
    run = write_troubled_run(tmp_path / "run", report={"extras": ["fimi04"]})
    render([run], tmp_path, size=size, formats=["pdf"])
    body = [
        *floats(tmp_path, f"table{star}", "tables/*.tex"),
        *floats(tmp_path, f"figure{star}", "figures/[cp]*.pdf"),
        *floats(tmp_path, "figure*", "figures/made-up*.pdf"),
    ]
    complaints, factors = compile_paper(tmp_path, body)
    assert complaints == []
    assert len(factors) > 20 and min(factors) > 0.8


@needs_latex
def test_a_table_of_many_miners_and_rows_is_split_without_losing_a_value(tmp_path):
    values = [[f"data {row}", *(1000 * row + n for n in range(20))] for row in range(1, 121)]
    table = Table("", "", "", ["dataset", *(f"miner-number-{n}" for n in range(20))], values)
    parts = latex.to_latex(table, inches=3.33)
    assert all(f"of {len(parts)}." in part and "data " in part for part in parts)
    printed = re.findall(r"\d+,\d{3}", "".join(parts))
    assert sorted(printed) == sorted(f"{value:,}" for row in values for value in row[1:])
    assert compile_paper(tmp_path, parts)[0] == []


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("--fast ---", "-{}-fast -{}-{}-"),
        ("<b>&_%$", r"\textless{}b\textgreater{}\&\_\%\$"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("!`a''", "!{}`a'{}'"),
        ("Moré β", r"Moré $\beta$"),
        ("中", r"{\ifdefined\Umathchar 中\else[U+4E2D]\fi}"),
    ],
)
def test_a_label_stays_text(text, escaped):
    assert latex.escape(text) == escaped


def test_the_table_for_a_paper_marks_the_best_the_failures_and_the_speed_up(tmp_path):
    times = {30: (1, 3.2, 9), 20: (8, 2, 2.1), 10: (4.7, "timeout", "crashed")}
    groups = [
        rows(miner, outcome, support=support)
        for support, outcomes in times.items()
        for miner, outcome in zip(("ours", "b", "c"), outcomes, strict=True)
    ]
    run = write_run(tmp_path / "run", *groups, baseline="b")
    render([run], tmp_path, focus="ours", formats=[])
    text = (tmp_path / "tables/times-all-itemsets.tex").read_text("utf-8")
    assert r"toy & 30 & \textbf{1.00} & 3.20 & 9.00 & 3.2$\times$ \\" in text
    assert r"toy & 20 & 8.00 & \textbf{2.00} & \textbf{2.10} & 0.25$\times$ \\" in text
    assert r"toy & 10 & \textbf{4.70} & TO & ERR & \textgreater{}12$\times$ \\" in text
    assert "median job time" in text and "TO: time-out" in text
