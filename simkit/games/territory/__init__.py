"""Territory claims and takeovers, after the Territory System of City of Shadows (Chronicles of Darkness 2e)."""

from simkit.games.territory.bonuses import Ambush, Territory
from simkit.games.territory.cadre import Cadre
from simkit.games.territory.claim import Claim
from simkit.games.territory.members import Member
from simkit.games.territory.pool import Pool
from simkit.games.territory.purse import Purse
from simkit.games.territory.takeover import Takeover
from simkit.games.territory.tenure import Tenure
lazy from simkit.games.territory.city import City

__all__ = ["Ambush", "Cadre", "City", "Claim", "Member", "Pool", "Purse", "Takeover", "Tenure", "Territory"]
