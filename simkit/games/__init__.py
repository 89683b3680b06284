"""The bundled games. They hold rules only."""
