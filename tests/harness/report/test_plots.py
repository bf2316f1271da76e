import io

import pytest
from matplotlib.figure import Figure

import fimibench
from fimibench import wording
from fimibench.report.figures import layout, style
from fimibench.report.loading.data import read_report_data
from fimibench.report.sections import report_page
from fimine import InputError
from made_runs import rows, write_run


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture
def frame(tmp_path):
    run = write_run(
        tmp_path / "run",
        rows("quick", [1, 2, 4], support=500),
        rows("quick", 5, support=100, count=37_282_962),
        rows("slow", 30, support=500, job_mb=0),
        rows("slow", "timeout", support=100),
        rows("slow", 3, task="closed"),
        who={"slow": {"kind": "command"}},
    )
    return fimibench.load(run)


def line(ax, label):
    return next(line for line in ax.get_lines() if line.get_label() == label)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_time_is_drawn_as_in_fimi(frame, ax):
    assert fimibench.plot_time(frame[frame.task == "all"], ax, measure="job_s") is ax
    assert (ax.get_yscale(), ax.xaxis_inverted(), ax.get_ylabel()) == ("log", True, "job time (s)")
    assert line(ax, "quick").get_xydata().tolist() == [[500, 2], [100, 5]]
    assert any(list(bars.get_ydata()[:2]) == [1, 4] for bars in ax.get_lines())
    assert {tick.get_text() for tick in ax.get_xticklabels()} == {"50%\n500", "10%\n100"}
    assert "37M" in [text.get_text() for text in ax.get_xticklabels(minor=True)]


@pytest.mark.parametrize(
    ("supports", "scale"), [((950, 800, 500, 100), "linear"), ((200, 20, 2), "log")]
)
def test_supports_get_the_scale_that_spreads_them(tmp_path, ax, supports, scale):
    run = write_run(tmp_path / "run", *(rows("a", 1, support=support) for support in supports))
    assert fimibench.plot_time(fimibench.load(run), ax).get_xscale() == scale


def test_a_time_out_is_drawn_above_the_limit(frame, ax):
    fimibench.plot_time(frame[frame.task == "all"], ax)
    ((x, y),) = next(
        line for line in ax.get_lines() if "timeout" in str(line.get_gid())
    ).get_xydata()
    assert x == pytest.approx(100)
    assert 60 < y < ax.get_ylim()[1]


def test_the_legend_gives_each_miners_implementation_and_start_up(frame, ax):
    assert legend(fimibench.plot_time(frame[frame.task == "all"], ax, measure="job_s")) == [
        "quick (fimine, +1.5 s)",
        "slow (includes start-up)",
        "+: start-up time, not included",
        "hollow: time-out (60 s)",
    ]


def test_another_packages_miner_is_not_marked_as_fimine(tmp_path, ax):
    run = write_run(tmp_path / "run", rows("a", 1), rows("b", 1), who={"b": {"version": None}})
    assert legend(fimibench.plot_time(fimibench.load(run), ax)) == ["a (fimine)", "b"]


@pytest.mark.parametrize(
    ("plot", "label"), [("plot_time", "process time (s)"), ("plot_memory", "peak memory (MB)")]
)
def test_a_plot_with_a_command_shows_whole_processes(frame, ax, plot, label):
    assert getattr(fimibench, plot)(frame[frame.task == "all"], ax).get_ylabel() == label


def test_zero_memory_is_still_drawn(frame, ax):
    fimibench.plot_memory(frame[frame.task == "all"], ax, measure="job_mb")
    assert line(ax, "slow").get_ydata()[0] > ax.get_ylim()[0]


def test_a_miner_keeps_its_style_when_others_are_filtered_out(frame, ax):
    both = line(fimibench.plot_profile(frame, ax), "slow")
    alone = line(fimibench.plot_time(frame[frame.task == "closed"], Figure().add_subplot()), "slow")
    assert (both.get_color(), both.get_marker()) == (alone.get_color(), alone.get_marker())
    assert (both.get_ydata()[0], both.get_ydata()[-1]) == pytest.approx((100 / 3, 200 / 3))


def test_time_per_clique_runs_along_the_maximum_degree(tmp_path, ax):
    groups = [rows("a", d, support=None, params={"distance": d}, count=10**6) for d in (3, 9)]
    frame = fimibench.load(write_run(tmp_path / "run", *groups))
    fimibench.plot_per_result(frame, ax, along="max_degree")
    assert line(ax, "a").get_xydata().tolist() == [[6, 3], [18, 9]]
    assert ax.get_ylabel() == "job time per clique (µs)"


def test_a_frame_of_several_sweeps_or_none_is_refused(frame, ax):
    with pytest.raises(InputError, match="holds 2 sweeps"):
        fimibench.plot_time(frame, ax)
    with pytest.raises(InputError, match="no rows"):
        fimibench.plot_time(frame[frame.task == "maximal"], ax)
    with pytest.raises(InputError, match="unknown measure 'job_mb'"):
        fimibench.plot_time(frame, ax, measure="job_mb")


def test_labels_are_not_read_as_tex(tmp_path, ax):
    run = write_run(tmp_path / "run", rows(r"_$\nope$", 1, dataset=r"$\nope$"))
    fimibench.plot_time(fimibench.load(run), ax).figure.savefig(io.BytesIO(), format="svg")
    assert legend(ax) == [r"_$\nope$ (fimine)"]


@pytest.mark.parametrize("size", style.SIZES)
def test_twelve_miners_have_a_style_each_and_a_legend_clear_of_the_data(tmp_path, size):
    labels = [f"miner {n} " + "with a long name " * (n % 4) for n in range(12)]
    groups = [rows(label, 1 + n, support=s) for n, label in enumerate(labels) for s in (9, 3)]
    report = read_report_data([write_run(tmp_path / "run", *groups)], {})
    with style.drawing_style(style.SIZES[size]):
        plots = next(part for part in report_page(report).chapters if part.title == "Plots")
        figure = layout.lay_out(plots.sections[0].charts[0], style.SIZES[size])
    (ax,), box = figure.axes, figure.legends[0].get_window_extent()
    assert figure.get_figwidth() == style.SIZES[size].width
    assert not box.overlaps(ax.get_tightbbox())
    assert 0 <= box.x0 < box.x1 <= figure.bbox.x1
    assert len({line(ax, label).get_marker() for label in labels}) == 12
    assert len({line(ax, label).get_color() for label in labels}) == 12


@pytest.mark.parametrize(
    ("count", "size", "text"),
    [(9, 8124, "0.1%"), (959, 3196, "30%"), (3, 88162, "0.0034%"), (1, 3, "33%")],
)
def test_a_support_is_shown_as_the_percentage_that_gives_it(count, size, text):
    assert wording.support_percent(count, size) == text


def test_large_numbers_are_abbreviated():
    numbers = [0.003, 622, 8227, 999_999, 37_282_962, 2**70]
    assert [wording.compact(n) for n in numbers] == ["0.003", "622", "8.2k", "1M", "37M", "1e21"]
