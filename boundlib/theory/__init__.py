"""Channels and everything that follows from one exactly. Imports nothing else of boundlib."""
