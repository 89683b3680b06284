"""From odds to design decisions: tune, compare, rulings, sensitivity, audit and best play."""
