"""A class for every built-in type, named and shaped as in the official client. Each is made on first use."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kubelith.gen.models import *  # noqa: F403
    from kubelith.gen.models import __all__ as __all__
else:
    from kubelith.gen.models import __all__, __getattr__  # noqa: F401

    def __dir__():
        return __all__
