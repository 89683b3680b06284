"""Each game's own views, charts and best play."""
