"""Estimates with intervals: what the data says about floors, gains and classifiers."""
