"""The memory of a walk through the blocks that one version space could ask."""

# A walk.
FRAME = 0
MASK = 1
SIZE = 2
LIVE = 3  # The columns that are still of use.
LIVE_COUNT = 4
LEVEL = 5
DEPTH = 6  # How many of the block's columns are fixed.
RANKS = 7  # In a sparse frame: by column, its place among the first step's cases.
WALK_WORDS = 8

# After it comes a step for each column of the block.
CASES = 0  # The columns that may come next, best first.
COUNT = 1
NEXT = 2
STOP = 3
CELLS = 4  # What the columns before have cut the version space into.
CELL_COUNT = 5
NAMES = 6  # If not 0: by case, the frame's column.
TOP = 7
STEP_WORDS = 8

PENALTY = 2**24
"""A part of n rows costs PENALTY // n. Cheap columns leave large parts, and are tried first."""
