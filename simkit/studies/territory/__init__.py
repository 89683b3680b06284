"""Best play for Claims and Takeovers."""

lazy from simkit.studies.territory.spending import best_spending as best_play  # noqa: F401
lazy from simkit.studies.territory.spending import is_secret as is_secret

TIE_BREAK = "days"
