"""From the miners that a config names to the contestants for each dataset."""

from typing import Literal

from fimibench.config.schema import Config, DatasetEntry, MinerEntry
from fimibench.contestants.base import Contestant
from fimibench.contestants.checkout import Absent, Checkout
from fimibench.contestants.types.builtin import DEFAULT_MINER, builtin, compiled_for
from fimibench.contestants.types.callables import function
from fimibench.contestants.types.commands import SUPPORT_PLACEHOLDERS, command, placeholders
from fimibench.contestants.types.peers import PEERS, NotInstalled, peer
from fimibench.store import ContestantInfo, Kind, Missing
from fimine import InputError
from fimine.errors import unknown
from fimine.miners import list_miners

KINDS: tuple[Kind, ...] = ("itemsets", "cliques")


class ContestantResolver:
    """Keeps one meaning for each label, and notes whom a preset or a revision lacks."""

    def __init__(self, config: Config, checkout: Checkout | None = None) -> None:
        self._site = checkout
        self._defaults = {kind: MinerEntry.model_validate(DEFAULT_MINER[kind]) for kind in KINDS}
        for default in self._defaults.values():
            default.place(config.origin)
        self.infos: dict[str, ContestantInfo] = {}
        self.missing: dict[str, Missing] = {}
        self._defined = _by_label(config.miners)
        self._made: dict[tuple[int, Kind, str], Contestant | None] = {}
        for miner in config.miners:
            _kinds(miner)

    def contestants(self, entry: DatasetEntry, kind: Kind, task: str) -> list[Contestant]:
        """Those of the entry's or else the config's miners that can do the task."""
        named = _by_label(entry.miners).values() if entry.miners else self._defined.values()
        miners = [self._look_up(miner) for miner in named]
        fitting = [miner for miner in miners if kind in _kinds(miner)]
        if not fitting and entry.miners:
            raise entry.origin.error(f"none of these miners finds {kind}", "miners")
        fitting = fitting or [self._defaults[kind]]
        wanted = [miner for miner in fitting if task in (miner.tasks or [task])]
        made = [self._contestant(miner, kind, task) for miner in wanted]
        return [contestant for contestant in made if contestant and task in contestant.tasks]

    def _look_up(self, miner: MinerEntry) -> MinerEntry:
        """A bare name may be the label of one of the config's miners."""
        bare = miner.model_fields_set == {"miner"}
        return self._defined.get(miner.title, miner) if bare else miner

    def _contestant(self, miner: MinerEntry, kind: Kind, task: str) -> Contestant | None:
        key = (id(miner), kind, task)
        if key not in self._made:
            with miner.origin.blamed():
                self._made[key] = self._enrol(miner, kind, task)
        return self._made[key]

    def _enrol(self, miner: MinerEntry, kind: Kind, task: str) -> Contestant | None:
        try:
            contestant = _make(miner, kind, task, self._site)
        except Absent as error:
            what: Literal["peer", "contestant"] = "peer" if miner.miner else "contestant"
            self.missing[miner.title] = Missing(what=what, name=miner.title, reason=str(error))
            return None
        except NotInstalled as error:
            if not miner.origin.document.preset:
                raise
            self.missing[miner.title] = Missing(what="peer", name=miner.title, reason=str(error))
            return None
        for listed in set(miner.tasks or []) - set(contestant.tasks):
            if len(_kinds(miner)) == 1:
                raise InputError(f"{miner.title}: {unknown('task', listed, contestant.tasks)}")
        if self.infos.setdefault(contestant.label, contestant.info) != contestant.info:
            raise InputError(f"the label {contestant.label!r} stands for two different miners")
        return contestant


def _by_label(miners: list[MinerEntry]) -> dict[str, MinerEntry]:
    labelled: dict[str, MinerEntry] = {}
    for miner in miners:
        if labelled.setdefault(miner.title, miner) is not miner:
            raise miner.origin.error(f"{miner.title!r} is listed twice; give one its own 'label'")
    return labelled


def _kinds(miner: MinerEntry) -> list[Kind]:
    """The kinds of data that a miner takes."""
    kinds = list(KINDS)
    if miner.miner in PEERS:
        kinds = [PEERS[miner.miner].kind]
    elif miner.miner:
        named = [(kind, found) for kind in KINDS for found in list_miners(kind)]
        same = [(kind, found) for kind, found in named if found.name == miner.miner]
        if not same:
            names = dict.fromkeys([*(found.name for _, found in named), *PEERS])
            raise miner.origin.error(unknown("miner", miner.miner, names))
        # A name may stand for a miner of each kind; options that only one has choose it.
        fitting = [kind for kind, found in same if miner.options.keys() <= found.options.keys()]
        kinds = fitting or [kind for kind, _ in same]
    elif placeholders(miner.command or "") & set(SUPPORT_PLACEHOLDERS):
        kinds = ["itemsets"]
    if miner.kind and miner.kind not in kinds:
        raise miner.origin.error(f"{miner.title} can only find {kinds[0]}", "kind")
    return [miner.kind] if miner.kind else kinds


def _make(miner: MinerEntry, kind: Kind, task: str, checkout: Checkout | None) -> Contestant:
    folder = miner.origin.document.folder
    if miner.command:
        return command(kind, miner.title, miner.command, folder, task, checkout)
    if miner.callable:
        return function(kind, miner.title, miner.callable, miner.python, folder, checkout)
    assert miner.miner
    if miner.miner not in PEERS:
        contestant = builtin(kind, miner.miner, miner.title, miner.options, checkout)
        if miner.processor:
            contestant = compiled_for(miner.processor, contestant)
    elif checkout:
        raise Absent("a peer is no part of a revision")
    elif miner.options or miner.processor:
        raise InputError(f"the peer {miner.miner} takes no options")
    elif miner.interface not in (None, *PEERS[miner.miner].interfaces):
        raise InputError(f"the peer {miner.miner} has no interface {miner.interface!r}")
    else:
        contestant = peer(miner.miner, miner.title)
    return contestant.through(miner.interface) if miner.interface else contestant
