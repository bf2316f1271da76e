"""Benchmark frequent-itemset miners, and enumerators of cliques and bicliques.

`load` reads run folders into a DataFrame, and the `plot_*` functions draw it on matplotlib axes.
`plot_rules` draws association rules instead.
"""

import importlib

TYPE_CHECKING = False  # The adapters are in this package, and typing would slow their start-up.
if TYPE_CHECKING:
    from typing import Any

    from fimibench.analysis.frames import load
    from fimibench.report.figures.plots import plot_memory, plot_per_result, plot_profile, plot_time
    from fimibench.report.figures.rules_plot import plot_rules

__all__ = ["load", "plot_memory", "plot_per_result", "plot_profile", "plot_rules", "plot_time"]

_MODULES = {"load": "analysis.frames", "plot_rules": "report.figures.rules_plot"}


def __getattr__(name: str) -> "Any":
    """Import pandas and matplotlib only when a function that needs them is first used."""
    if name not in __all__:
        raise AttributeError(f"module 'fimibench' has no attribute {name!r}")
    module = _MODULES.get(name, "report.figures.plots")
    return getattr(importlib.import_module(f"fimibench.{module}"), name)
