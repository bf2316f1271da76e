"""From a file's or preset's name to one config, with what it extends folded in."""

from pathlib import Path

from fimibench.config.document import Document
from fimibench.config.report import ReportSettings
from fimibench.config.schema import Config, MinerEntry, Origin, explained
from fimibench.shipped import shipped
from fimine import InputError
from fimine.errors import unknown


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("configs").glob("*.yaml"))}


def load_config(name: str) -> Config:
    """Read and check the config in the file `name`, or else the preset of that name."""
    config = _load(_find(name, Path()), extended_by=[])
    if not config.datasets:
        raise config.origin.error("the config has no 'datasets'")
    return config


def _find(name: str, folder: Path) -> Path:
    path = folder / Path(name).expanduser()
    if path.exists() and not path.is_dir():
        return path
    if name in presets():
        return presets()[name]
    if path.suffix or Path(name).name != name:
        raise InputError(f"there is no config file {path}")
    raise InputError(unknown("config file or preset", name, list(presets())))


def _load(path: Path, extended_by: list[Path]) -> Config:
    preset = path.resolve().parent == shipped("configs").resolve()
    document = Document(path, path.name if preset else str(path), preset)
    config = Config.parse(document)
    config.name = config.name or path.stem
    with explained(Origin(document, ("report",)), list(ReportSettings.model_fields)):
        ReportSettings.model_validate(config.report)
    if config.extends is None:
        return config
    chain = [*extended_by, path.resolve()]
    with config.origin.blamed("extends"):
        base = _find(config.extends, path.parent)
        if base.resolve() in chain:
            raise InputError(f"{config.extends} leads back to this config")
    return _extend(_load(base, chain), config)


def _extend(base: Config, config: Config) -> Config:
    """Miners are added to the base's, `limits` and `report` merged, and other keys replaced."""
    for entry in base.datasets:
        if entry.miners:
            entry.miners = _join(entry.miners, config.miners)
    config.miners = _join(base.miners, config.miners) or config.miners
    config.report = base.report | config.report
    config.limits.time = config.limits.time or base.limits.time
    config.limits.memory = config.limits.memory or base.limits.memory
    for key in base.model_fields_set - config.model_fields_set - {"limits"}:
        setattr(config, key, getattr(base, key))
    return config


def _join(old: list[MinerEntry], new: list[MinerEntry]) -> list[MinerEntry]:
    replaced = {miner.title for miner in new}
    return [miner for miner in old if miner.title not in replaced] + new
