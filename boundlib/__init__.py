"""How low can classification error go? Start with `analyze`.

The public names are listed in `__init__.pyi`. Each loads on first use, so importing the package is instant.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
