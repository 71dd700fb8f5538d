"""Results in, plotly figures out. Each function returns a `plotly.graph_objects.Figure`, to zoom, restyle and save."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
