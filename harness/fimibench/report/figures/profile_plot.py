"""The performance profile: the share of cells in which a miner is within a factor of the best."""

import math
from bisect import bisect_right

from matplotlib.axes import Axes

from fimibench import wording
from fimibench.analysis.ranking import ratios_to_best
from fimibench.analysis.results import CellResult
from fimibench.report.figures.axes import Scale, round_numbers, set_title, set_x
from fimibench.report.figures.marks import add_tip, tag
from fimibench.report.figures.style import Theme

MARKERS_PER_LINE = 5
STEPS_WITH_TIPS = 25  # of each line, besides its markers


def draw_profile(ax: Axes, results: list[CellResult], theme: Theme) -> None:
    """Draw a line for each miner. It ends below 100% if the miner failed in some cells."""
    profiles = {miner: sorted(ratios) for miner, ratios in ratios_to_best(results).items()}
    finite = [ratio for ratios in profiles.values() for ratio in ratios if math.isfinite(ratio)]
    scale = Scale(1, max([2, *finite]) ** 1.08, log=True)
    for place, (miner, ratios) in enumerate(profiles.items()):
        # Markers are staggered, so that lines which coincide all show theirs.
        offset = (place + 0.5) / len(profiles)
        marked = [
            scale.value((step + offset) / MARKERS_PER_LINE) for step in range(MARKERS_PER_LINE)
        ]
        xs = sorted({1, *filter(math.isfinite, ratios), *marked, scale.end})
        ys = [100 * bisect_right(ratios, x) / len(ratios) for x in xs]
        marks = [xs.index(x) for x in marked]
        style = theme.line(miner)
        style.update(drawstyle="steps-post", markevery=marks)
        tag(*ax.plot(xs, ys, label=miner, **style), miner=miner)
        for at in sorted({*marks, *range(0, len(xs), math.ceil(len(xs) / STEPS_WITH_TIPS))}):
            share = f"{miner}: {ys[at]:.0f}% of {wording.plural(len(ratios), 'cell')}"
            within = f"within {wording.significant(xs[at])} times the best time"
            add_tip(ax, xs[at], ys[at], share, within, miner=miner)
    set_x(ax, scale, {x: wording.compact(x) for x in round_numbers(1, scale.end)})
    ax.set_ylim(-3, 103)
    ax.set_xlabel(f"{wording.MEASURES[theme.measure][0]} within this factor of the best")
    ax.set_ylabel("share of its cells (%)")
    sizes = sorted({len(ratios) for ratios in profiles.values()}) or [0]
    cells = (f"{sizes[0]} to " if sizes[1:] else "") + wording.plural(sizes[-1], "cell")
    tasks = {result.cell.task_title for result in results}
    task = tasks.pop() if len(tasks) == 1 else f"{len(tasks)} tasks"
    set_title(ax, theme.title(f"{task}, {cells}", task=task, details=cells))
