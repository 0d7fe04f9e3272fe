"""Data, algorithms, figures and exercise checks of the clustering course.

The public names are listed in ``__init__.pyi`` and load on first use, so this import is instant.
"""

import lazy_loader

import helpers._utils.thread_defaults  # noqa: F401 (sets environment variables)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
