"""How low can classification error go? Start with `analyze`.

The public names are listed in `__init__.pyi`. Each loads on first use, so importing the package is instant.
"""

from pkgutil import resolve_name

import lazy_loader

from boundlib import hooks

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

hooks.write_report = lambda *given, **options: resolve_name("boundlib.report:write_report")(*given, **options)
hooks.show_study = lambda study: resolve_name("boundlib.answers.verdict:show_study")(study)
