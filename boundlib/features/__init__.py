"""Typed columns as tables of numbers: their roles, doubtful readings, encodings and folds."""
