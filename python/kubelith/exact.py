"""The classes of kubelith.models, with exact types: an optional field is `T | None`, not `T | Any`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kubelith.gen.exact import *  # noqa: F403
    from kubelith.gen.exact import __all__ as __all__
else:
    from kubelith.gen.exact import __all__, __getattr__  # noqa: F401

    def __dir__():
        return __all__
