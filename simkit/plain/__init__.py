"""What the values in a rule can do for one trial: Python's own behaviour, and the NumPy spellings that users know."""
