"""From counts to estimates, quantiles and curves."""
