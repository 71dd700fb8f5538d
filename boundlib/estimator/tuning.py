"""Every tuned constant of the estimator, with what set it.

"Pilots" are samples of real tables, scored against the error reached on the whole table, and "families" are
simulated problems with known floors. Both are in `benchmarks/`.
"""

# Doubts
TELLING_GAP = 0.1
"""A doubt matters if it costs this share of guessing's Brier score: about 2.5 points of error between two even
classes. Clean real tables stay under it."""
WORTH_ASKING = 0.03
"""Nobody is asked unless the full analyses differ by this share of guessing's error. A convention."""
TRIAL_OF_DOUBTS_ROWS = 3000
"""Enough to see that gap at three standard errors."""

# The race
RACE_TRAINING = 8000
RACE_HELD_OUT = 550
MOST_MODELS = 6
"""The rows that the race trains and scores on, and the models that it keeps. A trade of accuracy for time,
made on the real tables."""
IN_REACH = 0.1
"""The slow, curved models are tried if a quick one's log-loss is within this share of the best. Set on real tables."""
FIRST_ROWS = 100_000
STILL_IMPROVING = 0.01
"""Models train on that many rows, and then on all if the last doubling took this share off the log-loss."""
JOINT_GAIN = 0.015
"""The nats a row that a joint fit must add for every set of many sources to get one. Set on the families."""

# The interval
LUCK = 4.0
"""The nats over all rows that the winner of a race can gain on labels that are pure noise. Set on such labels."""
FAINT = 0.05
"""A pattern that explains under this share of the classes' entropy may be the edge of one that no model has found."""
SHARED_TRAINING = 1.1
"""Margins widen by this, as folds share training rows and models are chosen on some of them. Set on the families."""
FLEXIBLE_LAW = 0.24
PLAIN_LAW = 0.64
"""The slowest α allowed for an excess of n^−α. Set so that about one pilot in a hundred is refuted."""
FARTHEST_FALL = 0.5
"""A curve that may yet lose this share of its error is too far from its end to say where that is."""
SCARCITY = 12
"""A class of n examples may owe this over n of its errors to their being so few. Set on the pilots."""
FLEXIBLE_SHORTFALL = 0.1
PLAIN_SHORTFALL = 0.6
"""The largest shares of a loss that the estimate puts down to too few rows. Set on the families."""

# The verdict. These are conventions.
TOO_WIDE = 0.08
"""An error known only to within this many points tells too little."""
NEAR = 0.25
TRIFLE = 0.01
FALLING = 0.25
"""The data is the limit only if the lower end leaves at most that share of the error to be gained, or one point; and
the last two doublings of the rows took at most that share off it."""
SOLVED = 0.025
"""A floor under this share of guessing's error is as good as none."""
AS_GOOD = 1.25
"""A classifier that errs more than this times the pool's error is not called as good, even where luck could do it."""
RARE = 0.2
"""A class with less than this part of an even share is rare."""
