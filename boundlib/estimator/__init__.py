"""Candidate models, their selection and pooling, and the floor with its interval."""
