"""Best play for Claims and Takeovers."""
