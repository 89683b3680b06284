"""One game in progress: its position, its file, and its next turn."""
