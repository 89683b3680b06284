"""Models by name, where a campaign's file stands for the rest of its game."""

from os import PathLike
from pathlib import Path

from simkit.batch import loading
from simkit.files import read_toml
from simkit.model import Model
lazy from simkit.campaigns.campaign import Campaign
lazy from simkit.campaigns.resuming import beside
lazy from simkit.campaigns.saved import is_campaign


def _is_campaign_file(name: str, folder: str | PathLike[str] = "") -> bool:
    return name.casefold().endswith(".toml") and is_campaign(read_toml(Path(folder, Path(name).expanduser()), "file"))


def load_model(name: str, folder: str | PathLike[str] = "") -> type[Model]:
    if _is_campaign_file(name, folder):
        return type(Campaign.open(Path(folder, Path(name).expanduser())).model)
    return loading.load_model(name, folder)


def load_rival(name: str, first: type[Model]) -> type[Model]:
    """A model to compare with the first, from the same position if that is a campaign."""
    return beside(first, load_model(name))


def is_experiment(name: str) -> bool:
    return name.casefold().endswith(".toml") and not _is_campaign_file(name)
