"""Counts in words."""

_PLURALS = {"Clout die": "Clout dice", "victory": "victories", "territory": "territories", "success": "successes"}


def amount(count: int, thing: str) -> str:
    """As in "1 Coin" and "2 Coins"."""
    return f"{count:,} {thing if count == 1 else _PLURALS.get(thing, thing + 's')}"


def stake(dice: int, coins: int) -> str:
    """Clout dice and Coins, leaving out what is zero."""
    return " and ".join(amount(n, thing) for n, thing in ((dice, "Clout die"), (coins, "Coin")) if n) or "nothing"
