"""The settings that choose a part of a run, and that change how its miners and figures look."""

import math
from itertools import combinations

import matplotlib.style
import pytest
from click.testing import CliRunner
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure

import fimibench
from fimibench.cli import main
from fimibench.config.report import ReportSettings
from fimibench.report.figures.style import Theme
from fimine import InputError
from made_runs import rows, write_run

OURS = {"mine": {"name": "Ours", "color": "#d55e00", "marker": "s"}}


@pytest.fixture
def run(tmp_path):
    groups = [
        rows(miner, seconds, dataset, task, support)
        for miner, seconds in (("lcm", 3), ("eclat", 9), ("mine", 1))
        for dataset, task in (("chess", "all"), ("chess", "closed"), ("retail", "all"))
        for support in (20, 10)
    ]
    data = {name: {"catalog": name} for name in ("chess", "retail")}
    return write_run(tmp_path / "run", *groups, data=data, baseline="mine")


def report(run, *arguments):
    return CliRunner().invoke(main, ["report", str(run), *map(str, arguments)])


def plot(run, **settings):
    part = {"datasets": ["chess"], "tasks": ["all"]}
    return fimibench.plot_time(fimibench.load(run), Figure().add_subplot(), **part, **settings)


def lines(ax):
    return {line.get_label(): line for line in ax.get_lines() if line.get_label()[0] != "_"}


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_part_of_a_run_says_what_it_hides(run):
    options = ["--dataset=chess", "--task=closed", "--miner=mine", "--miner=lcm", "--extra=fimi04"]
    assert report(run, *options).exit_code == 0
    folder = run / "report"
    assert {path.name[:12] for path in folder.glob("figures/*support*")} == {"chess-closed"}
    page = (folder / "report.html").read_text("utf-8")
    for what, name in (("miners", "eclat"), ("datasets", "retail"), ("tasks", "all")):
        assert f"These {what} were measured, but are hidden in this report: {name}." in page
    assert "Hidden in this report: eclat" in (folder / "tables/speedups.md").read_text("utf-8")
    assert (
        "eclat (fimine, hidden)" in (folder / "tables/the-contestants-of-fimi-04.csv").read_text()
    )
    assert "retail,hidden" in (folder / "tables/paper-table-1.csv").read_text("utf-8")


def test_a_config_restyles_a_stored_run_and_options_override_it(run, tmp_path):
    (tmp_path / "paper.yaml").write_text(f"report: {{style: {OURS}, titles: Old, font: serif}}")
    options = ["--title={task} of {dataset}", "--no-legend-notes", "--font-size=11", "--task=all"]
    assert report(run, "--config", tmp_path / "paper.yaml", *options).exit_code == 0
    svg = (run / "report/figures/chess-all-itemsets-time-by-support.svg").read_text("utf-8")
    assert all(text in svg for text in (">Ours<", ">all itemsets of chess<", "Serif", ": 11px"))
    assert "fimine" not in svg
    assert "lcm,Ours" in (run / "report/tables/speedups.csv").read_text("utf-8")
    assert "Ours ranks first" in (run / "report/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--dataset=ches", "did you mean 'chess'"),
        ("--task=maximal", "unknown task 'maximal'"),
        ("--focus=min", "did you mean 'mine'"),
        ("--title={datset}", "did you mean 'dataset'"),
        ("--dataset=retail --task=closed", "none of the chosen miners was measured"),
    ],
)
def test_a_setting_that_names_nothing_exits_2(run, option, message):
    result = report(run, *option.split())
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("style", "message"),
    [
        ({"mine": {"color": "reed"}}, "style.mine.color: expected a colour"),
        ({"mine": {"marker": "x"}}, "style.mine.marker"),
        ({"min": {}}, "did you mean 'mine'"),
        ({"mine": {"name": "lcm"}}, "2 miners would be called 'lcm'"),
    ],
)
def test_a_bad_style_is_refused(run, style, message):
    with pytest.raises(InputError, match=message):
        plot(run, style=style)


def test_the_plotting_functions_take_the_settings(run):
    style = OURS | {"lcm": {"note": "2004"}}
    ax = plot(run, style=style, titles=False, legend_notes=False, font="serif", font_size=15)
    assert (lines(ax)["Ours"].get_color(), lines(ax)["Ours"].get_marker()) == ("#d55e00", "s")
    assert (legend(ax), ax.get_title()) == (["lcm (2004)", "eclat", "Ours"], "")
    texts = [ax.yaxis.label, ax.get_xticklabels()[0], ax.get_legend().get_texts()[0]]
    assert {(*text.get_fontfamily(), text.get_fontsize()) for text in texts} == {("serif", 15)}


def test_the_plotting_functions_follow_the_users_style(run):
    own = {"lines.linewidth": 4, "lines.markersize": 11, "legend.fontsize": 17, "grid.color": "red"}
    with matplotlib.style.context(["ggplot", own]):
        ax, colours = plot(run), matplotlib.rcParams["axes.prop_cycle"].by_key()["color"]
    assert [line.get_color() for line in lines(ax).values()] == colours[:3]
    assert (lines(ax)["lcm"].get_linewidth(), lines(ax)["lcm"].get_markersize()) == (4, 11)
    assert ax.get_legend().get_texts()[0].get_fontsize() == 17
    assert to_hex(ax.get_ygridlines()[0].get_color()) == "#ff0000"


@pytest.mark.parametrize("style", [{}, {"m7": OURS["mine"]}, {"m19": {"color": "black"}}])
def test_no_two_of_twenty_miners_look_alike(style):
    theme = Theme([f"m{n}" for n in range(20)], settings=ReportSettings(style=style))
    for first, second in combinations(map(theme.line, theme.labels), 2):
        assert math.dist(to_rgb(first["color"]), to_rgb(second["color"])) > 0.15
        assert (first["marker"], first["linestyle"]) != (second["marker"], second["linestyle"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"style": {"lcn": {"marker": "s"}}}, "did you mean 'lcm'"),
        ({"style": {"lcm": {"name": "eclat"}}}, "under one name"),
        ({"style": {"lcm": {"color": None}}}, "with the quotes"),
        ({"focus": "eclta"}, "did you mean 'eclat'"),
    ],
)
def test_bad_settings_in_a_config_are_refused_before_the_run(lab, call, settings, message):
    result = call("run", lab.config(miners=["lcm", "eclat"], report=settings), "--dry-run")
    assert (result.exit_code, message in result.stderr) == (2, True)
