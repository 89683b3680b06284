"""Running models: one at a time or over a grid, here or on workers."""
