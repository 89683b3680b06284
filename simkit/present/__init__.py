"""Words, tables and documents."""
