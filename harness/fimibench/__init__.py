"""Benchmark frequent-itemset miners and clique enumerators.

`load` reads run folders into a DataFrame, and the `plot_*` functions draw it on matplotlib axes.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fimibench.analysis.frames import load
    from fimibench.report.figures.plots import plot_memory, plot_per_result, plot_profile, plot_time

__all__ = ["load", "plot_memory", "plot_per_result", "plot_profile", "plot_time"]


def __getattr__(name: str) -> Any:
    """Import pandas and matplotlib only for those who use them."""
    if name not in __all__:
        raise AttributeError(f"module 'fimibench' has no attribute {name!r}")
    module = "analysis.frames" if name == "load" else "report.plots"
    return getattr(importlib.import_module(f"fimibench.{module}"), name)
