"""The critical-difference diagram: mean ranks, with bars over the miners that do not differ."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fimibench import wording
from fimibench.analysis.significance import MeanRanks
from fimibench.report.figures.axes import set_title
from fimibench.report.figures.marks import add_tip, tag
from fimibench.report.figures.style import GREY, Theme, disable_tex, font_size, wrapped


def height_in_ems(ranks: MeanRanks) -> float:
    lines = max(wrapped(miner, 14 * font_size()).count("\n") + 1 for miner in ranks.ranks)
    return 7 + 1.1 * lines * (len(ranks.ranks) + 0.45 * len(ranks.groups()))


def draw_mean_ranks(ax: Axes, ranks: MeanRanks, title: str, theme: Theme) -> None:
    """Give each miner a row, so that any number of names fits. The bars lie above the rows."""
    groups = ranks.groups()
    top = -1.2 - 0.45 * len(groups)
    for row, (miner, rank) in enumerate(ranks.ranks.items()):
        style = theme.line(miner)
        style.update(linestyle="-", linewidth=0.6, markevery=[1])
        tag(*ax.plot([0, rank, rank], [row, row, top + 0.5], label=miner, **style), miner=miner)
        add_tip(ax, rank, row, f"{miner}: mean rank {rank:.2f}", miner=miner)
    for place, group in enumerate(groups):
        ends = [ranks.ranks[group[0]] - 0.04, ranks.ranks[group[-1]] + 0.04]
        ax.plot(ends, [top + 0.9 + 0.45 * place] * 2, color="black", linewidth=font_size() / 4)
    last = len(ranks.ranks)
    ax.plot([1, 1 + ranks.critical_difference], [top, top], color=GREY, marker="|", linewidth=0.8)
    names = [wrapped(miner, 14 * font_size()) for miner in ranks.ranks]
    ax.set_yticks([top, *range(last)], [f"CD = {ranks.critical_difference:.2f}", *names])
    disable_tex(*ax.get_yticklabels())
    for miner, name in zip(ranks.ranks, ax.get_yticklabels()[1:], strict=True):
        tag(name, miner=miner)
    ax.tick_params("y", length=0)
    ax.grid(False)
    ax.set_ylim(last - 0.4, top - 0.5)
    ax.set_xlim(0.8, max(last, 1 + ranks.critical_difference) + 0.2)
    ax.xaxis.set_major_locator(MaxNLocator(10, integer=True))
    ax.set_xlabel(f"mean rank by {wording.MEASURES[theme.measure][0]}")
    cells = wording.plural(ranks.cells, "cell")
    set_title(ax, theme.title(f"{title}, {cells}", task=title, details=cells))
