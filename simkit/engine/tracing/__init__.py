"""Reading a game's functions into a graph of operations on all trials.

The reader follows the bytecode, which every Python function has wherever it was written, down both sides of each
branch. Whatever it cannot follow becomes an escape: the trials that get there are played as plain Python instead.
"""
