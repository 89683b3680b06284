"""Balance analysis for the domain-level rules of tabletop games. Everything public is `simkit.NAME`.

Names load on first use, so that the command line starts quickly. A line here is also what makes a model or an analysis
known to the command line and to experiments, in this order: see `simkit.registry`.
"""

# isort: skip_file
import typing as _typing

lazy from simkit.games.territory import Pool as Pool, Claim as Claim, Takeover as Takeover, Tenure as Tenure
lazy from simkit.games.territory import Ambush as Ambush, Territory as Territory, Purse as Purse
lazy from simkit.games.territory import Cadre as Cadre, Member as Member, City as City
lazy from simkit.games.factions import Clash as Clash, War as War, Map as Map
lazy from simkit.games.towns import Acquisition as Acquisition, Requisition as Requisition, Patronage as Patronage
lazy from simkit.games.towns import Realm as Realm, Recapture as Recapture
lazy from simkit.games.lodges import Trait as Trait, Lodge as Lodge, Hindrance as Hindrance
lazy from simkit.games.dice import Dice as Dice

lazy from simkit.analysis.tune import tune as tune
lazy from simkit.analysis.compare import compare as compare
lazy from simkit.analysis.rulings import rulings as rulings
lazy from simkit.analysis.sensitivity import sensitivity as sensitivity
lazy from simkit.analysis.audit import audit as audit
lazy from simkit.analysis.best_play import best_play as best_play

lazy from simkit import charts as charts, dice as dice, views as views
lazy from simkit.errors import InputError as InputError, TooLarge as TooLarge
lazy from simkit.model import Model as Model, Measure as Measure, State as State, Roll as Roll
lazy from simkit.model import Tally as Tally, NEVER as NEVER, param as param, ruling as ruling
lazy from simkit.model import compound as compound, series as series, subgame as subgame, batched as batched
lazy from simkit.dice import Deck as Deck
lazy from simkit.engine.watch import replay as replay
lazy from simkit.model import Words as Words
lazy from simkit.campaigns.campaign import Campaign as Campaign
lazy from simkit.stats.estimate import Estimate as Estimate
lazy from simkit.present.finding import Finding as Finding
lazy from simkit.batch.result import Result as Result
lazy from simkit.batch.declaration import explain as explain
lazy from simkit.batch.single import simulate as simulate, solve as solve, run as run, narrate as narrate
lazy from simkit.batch.sweep import sweep as sweep
lazy from simkit.views.sweeps import plot as plot
lazy from simkit.views.explorer import explore as explore
lazy from simkit.studies.dice.odds import dice_odds as dice_odds

__version__: str

if not _typing.TYPE_CHECKING:  # a type checker that saw these would let any misspelt name pass
    __all__ = [name for name in globals() if not name.startswith("_")]

    def __getattr__(name):
        if name == "__version__":
            from importlib.metadata import version

            return version("simkit-balance")
        from simkit.errors import unknown

        raise AttributeError(str(unknown("name", name, __all__, "in simkit")))

    def __dir__():
        return __all__
