"""Measures a range of old commits for the history, each in pairs with the range's start."""

import shutil
from pathlib import Path

from fimibench.gate import git
from fimibench.gate.checker import Checker, Revision
from fimibench.gate.output import headline
from fimibench.gate.revisions import CannotCompare
from fimibench.wording import plural, printable
from fimine import InputError

UNFINISHED = ".unfinished"  # The suffix of a run folder until its check is complete.


def backfill(checker: Checker, start: str, end: str, folder: Path) -> None:
    """Store a check in `folder` for each commit in `start..end` that has none yet.

    Only first parents are followed. The base is `start` or, if it does not build, the first commit
    after it that does.
    """
    oldest, newest = (git.resolve(checker.repository, name) for name in (start, end))
    commits = git.read_log(checker.repository, [newest, f"^{oldest}"], "--first-parent")
    if not commits:
        raise InputError(f"there are no commits in {start}..{end}; give the older revision first")
    remaining = iter([git.Commit(oldest), *commits])
    base = next(filter(None, (_build(checker, commit) for commit in remaining)), None)
    if base is None:
        raise CannotCompare(f"no commit in {start}..{end} can be built")

    suffix = f"-against-{git.short_commit(str(base.commit))}"

    def run_folder(commit: git.Commit) -> Path:
        return folder / (git.short_commit(commit.hash) + suffix)

    missing = [commit for commit in remaining if not run_folder(commit).exists()]
    checker.progress.say(f"{plural(len(missing), 'commit')} of {len(commits):,} to measure")
    for number, commit in enumerate(missing, 1):
        checker.progress.say(printable(f"[{number}/{len(missing)}] {commit}"))
        if head := _build(checker, commit):
            _measure(checker, base, head, run_folder(commit))
            head.remove()


def _build(checker: Checker, commit: git.Commit) -> Revision | None:
    try:
        return checker.build(commit.hash, git.short_commit(commit.hash))
    except CannotCompare as error:
        checker.progress.say(f"Skipped, since {error}")
        return None


def _measure(checker: Checker, base: Revision, head: Revision, out: Path) -> None:
    unfinished = out.with_name(out.name + UNFINISHED)
    shutil.rmtree(unfinished, ignore_errors=True)
    try:
        checker.progress.say(headline(checker.compare(base, head, out=unfinished)))
    except CannotCompare as error:
        checker.progress.say(printable(f"Skipped, since {error}"))
        shutil.rmtree(unfinished, ignore_errors=True)
    else:
        unfinished.rename(out)
