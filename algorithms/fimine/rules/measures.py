"""The measures of rules. Each is one division of whole numbers, so equal values tie exactly."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

RANKABLE = ("support", "confidence", "lift", "leverage", "conviction")


class Rule(NamedTuple):
    """The rule A => B: a transaction that holds the items A tends to hold the items B too."""

    antecedent: tuple[Any, ...]
    consequent: tuple[Any, ...]
    count: int  # type: ignore[assignment]  # the transactions that hold both A and B
    support: float  # P(A and B)
    confidence: float  # P(B | A)
    lift: float  # P(B | A) / P(B)
    leverage: float  # P(A and B) - P(A) P(B)
    conviction: float  # P(not B) / P(not B | A), which is infinite if the rule never fails


class Measures(NamedTuple):
    """The numbers of transactions from which the measures of some rules follow."""

    n_rows: int
    both: NDArray[np.int64]
    antecedent: NDArray[np.int64]
    consequent: NDArray[np.int64]

    def column(self, name: str) -> NDArray[np.float64]:
        n, both, antecedent, consequent = self
        match name:
            case "antecedent support":
                return antecedent / n
            case "consequent support":
                return consequent / n
            case "support":
                return both / n
            case "confidence":
                return both / antecedent
            case "lift":
                return both * n / (antecedent * consequent)
            case "leverage":
                return (both * n - antecedent * consequent) / n**2
        assert name == "conviction"
        expected, failures = antecedent * (n - consequent), n * (antecedent - both)
        return np.divide(expected, failures, out=np.full(len(both), np.inf), where=failures > 0)
