"""Best play for Claims and Takeovers."""

lazy from simkit.studies.territory.player import BestPlayedClaim as BestPlayedClaim
lazy from simkit.studies.territory.spending import best_spending as best_play  # noqa: F401
