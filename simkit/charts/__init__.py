"""Tables into figures."""
