"""Finds a config file or a preset by its name, and merges it with the configs that it extends."""

from pathlib import Path
from typing import Any

from fimibench.config.document import Document
from fimibench.config.report import ReportSettings
from fimibench.config.schema import Config, MinerSection, Origin, rewording_errors
from fimibench.config.sweeps import sweep_options
from fimibench.shipped import shipped
from fimine import InputError
from fimine.errors import unknown


def presets() -> dict[str, Path]:
    """Return the files of the configs that come with fimibench, by their names."""
    return {path.stem: path for path in sorted(shipped("configs").glob("*.yaml"))}


def load_config(name: str) -> Config:
    """Read and check the config in the file `name`, or else the preset of that name."""
    config = _load(_find_config(name, Path()), extended_by=[])
    if not config.datasets:
        raise config.origin.error("the config has no 'datasets'")
    return config


def load_report_settings(name: str) -> dict[str, Any]:
    """Read the `report:` section of a config, which need not have any other."""
    return _load(_find_config(name, Path()), extended_by=[]).report


def _find_config(name: str, folder: Path) -> Path:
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
    if config.miners:  # Assigning to a key marks it as given, which `extends` looks at.
        config.miners = sweep_options(config.miners)
    for dataset in config.datasets:
        dataset.miners = dataset.miners and sweep_options(dataset.miners)
    with rewording_errors(Origin(document, ("report",)), list(ReportSettings.model_fields)):
        ReportSettings.model_validate(config.report)
    if config.extends is None:
        return config
    chain = [*extended_by, path.resolve()]
    with config.origin.locating_errors("extends"):
        base = _find_config(config.extends, path.parent)
        if base.resolve() in chain:
            raise InputError(
                f"{config.extends} leads back to this config, which cannot extend itself"
            )
    return _extend(_load(base, chain), config)


def _extend(base: Config, config: Config) -> Config:
    """Add the miners to those of the base, merge `limits` and `report`, and replace other keys."""
    for dataset in base.datasets:
        if dataset.miners:
            dataset.miners = _merge_miners(dataset.miners, config.miners)
    config.miners = _merge_miners(base.miners, config.miners) or config.miners
    config.report = base.report | config.report
    config.limits.time = config.limits.time or base.limits.time
    config.limits.memory = config.limits.memory or base.limits.memory
    for key in base.model_fields_set - config.model_fields_set - {"limits"}:
        setattr(config, key, getattr(base, key))
    return config


def _merge_miners(old: list[MinerSection], new: list[MinerSection]) -> list[MinerSection]:
    """Append the new miners. One that has the label of an old miner replaces it."""
    replaced = {miner.effective_label for miner in new}
    return [miner for miner in old if not any(map(miner.answers_to, replaced))] + new
