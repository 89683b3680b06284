"""Finding the best choice in every situation of a game."""
