"""Association rules computed from their definitions, in exact arithmetic."""

from fractions import Fraction
from itertools import combinations

from itemset_oracle import brute_force


def proper_parts(items):
    return [frozenset(part) for n in range(1, len(items)) for part in combinations(items, n)]


def brute_force_rules(
    rows,
    min_support,
    min_confidence,
    min_lift=0,
    consequent=None,
    max_consequent_length=99,
    redundant=True,
    min_length=0,
    max_length=99,
):
    """A dict from (antecedent, consequent), as sorted tuples, to a dict of the rule's numbers."""
    supports, n, found = brute_force(rows, min_support, "all"), len(rows), {}
    for itemset, count in supports.items():
        for left in proper_parts(itemset):
            right = itemset - left
            confidence, prior = Fraction(count, supports[left]), Fraction(supports[right], n)
            if (
                confidence >= min_confidence
                and confidence / prior >= min_lift
                and (consequent is None or right <= set(consequent))
                and len(right) <= max_consequent_length
                and min_length <= len(itemset) <= max_length
                and (
                    redundant
                    or all(
                        Fraction(supports[part | right], supports[part]) < confidence
                        for part in proper_parts(left)
                    )
                )
            ):
                found[tuple(sorted(left)), tuple(sorted(right))] = {
                    "count": count,
                    "support": Fraction(count, n),
                    "confidence": confidence,
                    "lift": confidence / prior,
                    "leverage": Fraction(count, n) - Fraction(supports[left], n) * prior,
                    "conviction": (1 - prior) / (1 - confidence)
                    if confidence < 1
                    else float("inf"),
                }
    return found
