"""What one result consists of. Every sink lays a result out by this description."""

from dataclasses import dataclass

from fimine.data.names import DIVIDER


@dataclass(frozen=True)
class ResultShape:
    """A result is one or two sets of names, called its *sides*, and it may have a support.

    Its line of text has the names between blanks, a divider between two sides, and the support and
    the first measure in parentheses: `1 2 (5)` is an itemset, `1 2` a clique, `1 2 | a b` a
    biclique, and `1 2 => 3 (5, 0.7)` a rule.

    A result that `has_events` is a list of any number of sets, whose order matters. Its ids are the
    elements of `fimine.data.sequences`, and its line is SPMF's: `1 2 -1 3 -1 #SUP: 5`.
    """

    sides: tuple[str, ...]  # the title of each side's column in a table
    divider: str = DIVIDER
    has_support: bool = False
    measures: tuple[str, ...] = ()  # the titles of further numbers, which follow from supports
    has_events: bool = False
    has_size_column: bool = False
    to_get_fewer: str = "Set min_length= or max_length="  # advice for results that do not fit

    @property
    def n_dividers(self) -> int:
        return len(self.sides) - 1

    @property
    def around_support(self) -> tuple[str, str]:
        """The text before and after the support in a line."""
        return ("#SUP: ", "") if self.has_events else ("(", ")")
