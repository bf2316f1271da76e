"""Turns the miners that a config names into the contestants for each dataset and task."""

from dataclasses import replace
from typing import Literal

import psutil

from fimibench.config.schema import Config, DatasetSection, MinerSection
from fimibench.contestants.base import Contestant, code_hash
from fimibench.contestants.checkout import Checkout, NotInRevision, Workplace
from fimibench.contestants.types.builtin import builtin_contestant, compiled_for, with_module
from fimibench.contestants.types.callables import callable_contestant
from fimibench.contestants.types.commands import command_contestant, read_version
from fimibench.contestants.types.peers import PEERS, NotInstalled, peer_contestant
from fimibench.contestants.types.programs import get_program, program_contestant
from fimibench.contestants.types.templates import uses_confidence, uses_support
from fimibench.store import ContestantInfo, Missing
from fimine import InputError
from fimine.errors import unknown
from fimine.kinds import ALL_TASKS, KINDS
from fimine.miners import list_miners

MAX_VERSION_CHARACTERS = 200


class ContestantResolver:
    """Creates the contestants of a config, and checks that each label stands for only one.

    `infos` collects the contestants by label. `missing` collects those that are left out: the peers
    of a preset that are not installed, and the contestants that a revision does not have.
    """

    def __init__(self, config: Config, checkout: Checkout | None = None) -> None:
        self.infos: dict[str, ContestantInfo] = {}
        self.missing: dict[str, Missing] = {}
        self._config = config
        self._checkout = checkout
        self._versions: dict[int, str] = {}  # what each miner's `version` has printed
        self._top_level = _by_label(config.miners)
        self._defaults = {
            name: MinerSection.model_validate(kind.reference_miner) for name, kind in KINDS.items()
        }
        for default in self._defaults.values():
            default.set_origin(config.origin)
        self._cache: dict[tuple[int, str, str], Contestant | None] = {}
        for miner in config.miners:
            _tasks_by_kind(miner)  # Refuse an unknown miner even if no dataset uses it.

    def contestants(self, dataset: DatasetSection, kind: str, task: str) -> list[Contestant]:
        """Return those of the dataset's miners, or else of the config's, that can do the task."""
        named = _by_label(dataset.miners) if dataset.miners else self._top_level
        miners = [found for miner in named.values() for found in self._look_up_label(miner)]
        suitable = [miner for miner in miners if kind in _tasks_by_kind(miner)]
        if not suitable and dataset.miners:
            raise dataset.origin.error(f"none of these miners finds {kind}", "miners")
        suitable = suitable or [self._defaults[kind]]
        wanted = [miner for miner in suitable if task in (miner.tasks or [task])]
        created = [self._get(miner, kind, task) for miner in wanted]
        return [contestant for contestant in created if contestant and task in contestant.tasks]

    def _look_up_label(self, miner: MinerSection) -> list[MinerSection]:
        """A miner that is given only by a name may refer to a label in the top-level list."""
        if miner.model_fields_set != {"miner"}:
            return [miner]
        label = miner.effective_label
        return [other for other in self._top_level.values() if other.answers_to(label)] or [miner]

    def _get(self, miner: MinerSection, kind: str, task: str) -> Contestant | None:
        key = (id(miner), kind, task)
        if key not in self._cache:
            with miner.origin.locating_errors():
                self._cache[key] = self._register(miner, kind, task)
        return self._cache[key]

    def _register(self, miner: MinerSection, kind: str, task: str) -> Contestant | None:
        """Create a contestant and add it to `infos`, or else add it to `missing`."""
        label = miner.effective_label
        try:
            place = self._workplace(miner)
            contestant = self._set_up(_create(miner, kind, task, place), miner, place)
        except NotInRevision as error:
            what: Literal["peer", "contestant"] = "peer" if miner.miner else "contestant"
            self.missing[label] = Missing(what=what, name=label, reason=str(error))
            return None
        except NotInstalled as error:
            if not miner.origin.document.preset:
                raise
            self.missing[label] = Missing(what="peer", name=label, reason=str(error))
            return None
        for listed in miner.tasks or []:
            if not any(listed in tasks for tasks in _tasks_by_kind(miner).values()):
                raise InputError(f"{label}: {unknown('task', listed, contestant.tasks)}")
        if self.infos.setdefault(label, contestant.info) != contestant.info:
            raise InputError(f"the label {label!r} stands for two different miners")
        return contestant

    def _workplace(self, miner: MinerSection) -> Workplace:
        folder, checkout, variables = miner.origin.document.folder, self._checkout, miner.env
        if checkout:
            folder, variables = checkout.folder(folder), dict(checkout.variables) | variables
        return Workplace(folder, tuple(variables.items()), checkout, bool(self._config.build))

    def _set_up(self, contestant: Contestant, miner: MinerSection, place: Workplace) -> Contestant:
        """Apply the keys that mean the same for every type of contestant."""
        if miner.env:
            variables = tuple(sorted(miner.env.items()))
            digest = code_hash(variables, [])
            contestant = contestant.with_variables(variables).depending_on(digest)
            contestant = contestant.with_info(env=sorted(miner.env), env_sha256=digest)
        if cores := miner.cores or self._config.cores:
            contestant = _pinned(contestant, cores)
        if miner.version:
            if id(miner) not in self._versions:
                self._versions[id(miner)] = read_version(miner.version, place)
            printed = self._versions[id(miner)]
            first_line = printed.partition("\n")[0].strip()[:MAX_VERSION_CHARACTERS]
            contestant = contestant.with_info(version=first_line or None).depending_on(printed)
        if omits := miner.omits or contestant.omits:
            contestant = replace(contestant, omits=omits).with_info(omits=omits).depending_on(omits)
        return contestant


def _by_label(miners: list[MinerSection]) -> dict[str, MinerSection]:
    labelled: dict[str, MinerSection] = {}
    for miner in miners:
        label = miner.effective_label
        if labelled.setdefault(label, miner) is not miner:
            raise miner.origin.error(f"{label!r} is listed twice; give one its own 'label'")
    return labelled


def _tasks_by_kind(miner: MinerSection) -> dict[str, tuple[str, ...]]:
    """Return the kinds of pattern that a miner finds, each with the tasks that it can do."""
    if miner.miner in PEERS:
        tasks = {PEERS[miner.miner].kind: PEERS[miner.miner].tasks}
    elif miner.miner:
        available = [(kind, found) for kind in KINDS for found in list_miners(kind)]
        matches = {kind: found for kind, found in available if found.name == miner.miner}
        if not matches:
            names = dict.fromkeys([*(found.name for _, found in available), *PEERS])
            raise miner.origin.error(unknown("miner", miner.miner, names))
        # Miners of several kinds may share a name. Those that have the given options are meant.
        with_options = [k for k, found in matches.items() if set(miner.options) <= {*found.options}]
        tasks = {kind: matches[kind].tasks for kind in with_options or matches}
    elif miner.program:
        with miner.origin.locating_errors("program"):
            tasks = {kind: tuple(own) for kind, own in get_program(miner.program).commands.items()}
    else:
        text = " ".join(miner.commands.values())
        kinds = (
            kind.name
            for kind in KINDS.values()
            if kind.has_support or not uses_support(text)
            if miner.callable or ("confidence" in kind.parameters) == uses_confidence(text)
        )
        tasks = dict.fromkeys(kinds, tuple(miner.commands) or ALL_TASKS)
    if miner.kind and miner.kind not in tasks:
        message = f"{miner.effective_label} can only find {' and '.join(tasks)}"
        raise miner.origin.error(message, "kind")
    return {miner.kind: tasks[miner.kind]} if miner.kind else tasks


def _create(miner: MinerSection, kind: str, task: str, place: Workplace) -> Contestant:
    if miner.program:
        return program_contestant(kind, task, miner, place)
    if miner.command:
        return command_contestant(kind, task, miner, place)
    if miner.callable:
        return callable_contestant(kind, miner, place)
    assert miner.miner
    label = miner.effective_label
    if miner.miner not in PEERS:
        contestant = builtin_contestant(kind, miner.miner, label, miner.options, place.checkout)
        if miner.module:
            contestant = with_module(miner.module, contestant, place)
        if miner.processor:
            contestant = compiled_for(miner.processor, contestant)
    elif place.checkout:
        raise NotInRevision("a peer is not part of any revision")
    elif miner.options or miner.processor or miner.module:
        raise InputError(f"the peer {miner.miner} takes no options")
    elif miner.interface not in (None, *PEERS[miner.miner].interfaces):
        raise InputError(f"the peer {miner.miner} has no interface {miner.interface!r}")
    else:
        contestant = peer_contestant(miner.miner, label)
    return contestant.with_interface(miner.interface) if miner.interface else contestant


def _pinned(contestant: Contestant, cores: list[int]) -> Contestant:
    if not hasattr(psutil.Process, "cpu_affinity"):
        raise InputError("this system cannot pin a process to 'cores'")
    available, cores = psutil.Process().cpu_affinity() or [], sorted(set(cores))
    for core in set(cores) - set(available):
        listed = ", ".join(map(str, available))
        raise InputError(f"there is no core {core} to pin it to; this process may use {listed}")
    return contestant.with_server(cores=tuple(cores)).with_info(cores=cores).depending_on(cores)
