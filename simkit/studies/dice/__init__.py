"""The odds of dice in notation."""
