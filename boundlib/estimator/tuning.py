"""Every tuned constant of the estimator, with what set it.

"Pilots" are samples of real tables, scored against the error reached on the whole table, and "families" are
simulated problems with known floors. Both are in `benchmarks/`.
"""

TELLING_GAP = 0.1
"""A doubt matters if it costs this share of guessing's Brier score: about 2.5 points of error between two even
classes. Clean real tables stay under it."""
TRIAL_OF_DOUBTS_ROWS = 3000
"""Enough to see that gap at three standard errors."""
LUCK = 4.0
"""The nats over all rows that the luckiest model gains on labels that are pure noise, one time in twenty."""
SHARED_TRAINING = 1.1
"""Margins widen by this, as folds share training rows and models are chosen on some of them. Set on the families."""
RACE_TRAINING = 16_000
RACE_HELD_OUT = 550
MOST_MODELS = 5
FIRST_ROWS = 100_000
UNSEEN = 0.03
JOINT_GAIN = 0.015
STILL_IMPROVING = 0.01
TOO_WIDE = 0.08
SOLVED = 0.0125
RARE = 0.2
NEAR = 0.2
AS_GOOD = 1.25
