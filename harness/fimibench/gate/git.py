"""Reads a repository, and copies revisions out of it. Nothing here writes to it."""

import logging
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from fimine import InputError

# A git hook sets these. They would make every git command act on the user's repository.
REPOSITORY_VARIABLES = {
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
}
SUBMODULE_MODE = "160000"

log = logging.getLogger("fimibench")


class GitError(InputError):
    """A git command has failed."""


def environment_without_git() -> dict[str, str]:
    """This process's environment, without the variables that point git at one repository."""
    return {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}


def git(folder: Path, *arguments: str | Path, stdin: str = "", **variables: str) -> str:
    """Run git in a folder, with further environment variables, and return its output."""
    process = subprocess.run(
        ["git", "-C", folder, "--no-optional-locks", "-c", "core.splitIndex=false", *arguments],
        input=os.fsencode(stdin),
        env=environment_without_git() | variables,
        capture_output=True,
    )
    if process.returncode:
        raise GitError(f"git {arguments[0]}: {process.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(process.stdout).removesuffix("\n")


def repository_root(folder: Path) -> Path | None:
    """The root of the working tree that contains a folder, or None if there is none."""
    try:
        return Path(git(folder, "rev-parse", "--show-toplevel")).resolve()
    except GitError:
        return None


def resolve(repository: Path, revision: str) -> str:
    """The hash of the commit that a revision names. If it is missing, the error says what to do."""
    try:
        return git(
            repository, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        )
    except GitError:
        pass
    name = revision.removeprefix("origin/")
    shallow = git(repository, "rev-parse", "--is-shallow-repository") == "true"
    if git(repository, "for-each-ref", f"refs/remotes/origin/{revision}"):
        advice = f"did you mean 'origin/{revision}'?"
    elif shallow and set(name) & set("~^"):
        advice = "the clone is shallow; fetch the rest with 'git fetch --unshallow'"
    elif re.search(r"[~^:@\s]|\.\.|^-", name) or "origin" not in git(repository, "remote").split():
        advice = "give one commit, branch or tag, as 'git log' shows them"
    else:
        target = f"refs/remotes/{revision}" if name != revision else revision
        is_hash = len(name) >= 40 and set(name) <= set("0123456789abcdef")
        fetch = f"git fetch {'--depth=1 ' * shallow}origin {name}" + f":{target}" * (not is_hash)
        advice = f"{'the clone is shallow; ' * shallow}fetch it with '{fetch}'"
    hint = " (in GitHub Actions, give actions/checkout 'fetch-depth: 0')" * shallow
    raise InputError(f"there is no revision {revision!r} in {repository}; {advice}{hint}")


def working_commit(repository: Path, base: str) -> str:
    """The commit of the working tree, followed by "-dirty" if a tracked file differs from it.

    Untracked files are mostly left over from builds and runs. They make the tree dirty only if its
    commit is also the base, since they are then the only difference between the two sides.
    """
    commit = resolve(repository, "HEAD")
    changes = git(repository, "status", "--porcelain", "--untracked-files=no")
    return commit + "-dirty" * bool(changes or (commit == base and untracked_files(repository)))


def is_ignored(repository: Path, path: Path) -> bool:
    try:
        return bool(git(repository, "check-ignore", "--", path))
    except GitError:  # Its status is 1 for a path that is not ignored.
        return False


def untracked_files(repository: Path) -> list[str]:
    """The files that git neither tracks nor ignores."""
    return _list_files(repository, "--others", "--exclude-standard")


def _list_files(repository: Path, *arguments: str, **variables: str) -> list[str]:
    return list(
        filter(None, git(repository, "ls-files", "-z", *arguments, **variables).split("\0"))
    )


def copy_commit(repository: Path, commit: str, tree: Path) -> None:
    """Check out a commit, with its submodules, into the new folder `tree`."""
    _share_history(repository, commit, tree)
    # The user's repository does the checkout, with its filters, into the copy's index and tree.
    copy = {"GIT_INDEX_FILE": str(tree / ".git" / "index")}
    git(repository, "checkout-index", "--all", f"--prefix={tree}/", **copy)
    for path, pinned in _submodules(repository, **copy).items():
        if (repository / path / ".git").exists():
            copy_commit(repository / path, resolve(repository / path, pinned), tree / path)
        else:
            log.warning("the submodule %s is not checked out, so its folder stays empty", path)


def copy_working_tree(repository: Path, tree: Path) -> None:
    """Copy the files as they are now, including untracked ones, but none that git ignores."""
    _share_history(repository, resolve(repository, "HEAD"), tree)
    # An untracked file may be the stale output of a build. It keeps its modification time, so
    # that the tracked sources are newer and `make` builds it again.
    copiers: dict[str, Callable[..., object]] = dict.fromkeys(
        untracked_files(repository), shutil.copy2
    )
    copiers |= dict.fromkeys(_list_files(repository, "--cached"), shutil.copy)
    for name, copy in copiers.items():
        source, target = repository / name, tree / name
        if source.is_symlink() or source.is_file():
            target.parent.mkdir(parents=True, exist_ok=True)
            copy(source, target, follow_symlinks=False)
    for path in _submodules(repository):
        if (repository / path / ".git").exists():
            copy_working_tree(repository / path, tree / path)


def _share_history(repository: Path, commit: str, tree: Path) -> None:
    """Make `tree` a repository at this commit, for builds that ask git for their version."""
    tree.mkdir(parents=True, exist_ok=True)
    object_format = git(repository, "rev-parse", "--show-object-format")
    git(tree, "init", "--quiet", "--template=", f"--object-format={object_format}")
    copy_git, source_git = (
        tree / ".git",
        repository / git(repository, "rev-parse", "--git-common-dir"),
    )
    (copy_git / "objects/info/alternates").write_bytes(os.fsencode(source_git / "objects") + b"\n")
    if (source_git / "shallow").exists():
        shutil.copy(source_git / "shallow", copy_git)
    tags = git(repository, "for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags")
    git(tree, "update-ref", "--stdin", stdin=tags and f"{tags}\n")
    git(tree, "update-ref", "--no-deref", "HEAD", commit)
    git(
        repository,
        "read-tree",
        "--no-sparse-checkout",
        commit,
        GIT_INDEX_FILE=str(copy_git / "index"),
    )


def _submodules(repository: Path, **variables: str) -> dict[str, str]:
    """The commit that the index records for each submodule, by path."""
    entries = _list_files(repository, "--stage", **variables)
    links = (entry.split("\t", 1) for entry in entries if entry.startswith(SUBMODULE_MODE))
    return {path: fields.split()[1] for fields, path in links}


class Commit(NamedTuple):
    """A commit as a run names it, with its day and subject if a repository has it."""

    hash: str
    date: str = ""
    subject: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, [short_commit(self.hash), self.date, self.subject]))


def short_commit(commit: str) -> str:
    """Abbreviate a commit's hash, and keep a suffix such as "-dirty"."""
    digits, dash, mark = commit.partition("-")
    return digits[:10] + dash + mark


def read_log(folder: Path, commits: list[str], *options: str) -> list[Commit]:
    """These commits and their ancestors, parents first. The options are those of `git rev-list`."""
    listed = git(
        folder,
        *("rev-list", "--topo-order", "--reverse", "--format=%H %cs %s", *options, "--stdin"),
        stdin="\n".join(commits),
    )
    lines = (line for line in listed.split("\n") if line and not line.startswith("commit "))
    return [Commit(*line.split(" ", 2)) for line in lines]


def parents_between(repository: Path, oldest: str, newest: str) -> dict[str, list[str]]:
    """The parents of each commit on a path from `oldest` to `newest`, oldest first."""
    options = "--ancestry-path", "--topo-order", "--reverse", "--parents"
    listed = git(repository, "rev-list", *options, f"{oldest}..{newest}")
    return {commit: parents for commit, *parents in map(str.split, listed.splitlines())}
