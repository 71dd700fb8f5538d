"""Ellipse trees, descriptors, and the paper's distance model and experiment."""
