"""Best play for Claims and Takeovers, and the views of a City."""

lazy from simkit.studies.territory.city import city_changes, city_holders, city_leaders
lazy from simkit.studies.territory.spending import best_spending as best_play  # noqa: F401
lazy from simkit.studies.territory.spending import is_secret as is_secret

TIE_BREAK = "days"

__all__ = ["city_changes", "city_holders", "city_leaders"]
