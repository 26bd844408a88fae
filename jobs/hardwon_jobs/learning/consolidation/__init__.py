"""Consolidation: folds repeats, settles contradictions, and retires what the code disproves. `run` starts it."""
