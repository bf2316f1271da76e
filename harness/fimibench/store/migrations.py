"""Brings the rows of an older format version to the meaning that they have today.

A migration changes only what has been read. The files of the folder stay as they are.
"""

import re
from collections import defaultdict

from fimibench.store.format import ContestantInfo, Manifest, Row, dataset_key

_REFERENCE_MINERS_IN_VERSION_1 = ("lcm", "degeneracy")
_OWN_PROGRAM = re.compile(r"""(?:the command |['"])(?:fimibench|fim_\S+) """)


def migrate_rows(manifest: Manifest, rows: list[Row]) -> list[Row]:
    return _from_version_1(manifest, rows) if manifest.format_version == 1 else rows


def _from_version_1(manifest: Manifest, rows: list[Row]) -> list[Row]:
    """Version 1 called the reference miner verified even where it was compared only with itself.

    Its rows stay verified as far as those of another contestant agree with them.
    """
    references = {info.label for info in manifest.contestants if _runs_reference(info)}
    witnesses: dict[object, list[Row]] = defaultdict(list)
    for row in rows:
        if row.status == "ok" and row.miner not in references:
            witnesses[_answer_key(row)].append(row)
    return [
        _confirmed_by(witnesses[_answer_key(row)], row)
        if row.status == "ok" and row.verified != "none" and row.miner in references
        else row
        for row in rows
    ]


def _runs_reference(info: ContestantInfo) -> bool:
    if info.kind == "command":
        return bool(_OWN_PROGRAM.search(info.implementation))
    return info.kind == "builtin" and info.miner in _REFERENCE_MINERS_IN_VERSION_1


def _answer_key(row: Row) -> object:
    return dataset_key(row.dataset, row.params), row.task, row.support, row.count


def _confirmed_by(witnesses: list[Row], row: Row) -> Row:
    """The row, verified as far as it agrees with other rows that have the same count."""
    if not witnesses:
        return row.model_copy(update={"verified": "none"})
    same = [
        other for other in witnesses if (other.verified, other.digest) == ("digest", row.digest)
    ]
    verified = row.verified if same else "count"
    return row.model_copy(
        update={"verified": verified, "confirmed_by": (same or witnesses)[0].miner}
    )
