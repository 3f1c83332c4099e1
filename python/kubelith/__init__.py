"""Kubernetes objects at native speed, and the API server's verdict on them with no cluster."""

from importlib import import_module
from typing import TYPE_CHECKING

from kubelith import models
from kubelith._accelerate import accelerate, decelerate
from kubelith._cluster import Cluster
from kubelith._custom import models_from_crd
from kubelith._description import ApiResource
from kubelith._errors import ApiError, Error, KindError, ParseError, ValidationError
from kubelith._explain import explain
from kubelith._model import Model
from kubelith._native import Quantity, __version__
from kubelith._patches import Change, Diff, apply_patch, diff, make_patch
from kubelith._report import Finding, Report
from kubelith._results import Result, Results
from kubelith._rules import Rule, rules
from kubelith._text import dumps, dumps_all, from_dict, load, load_all, loads
from kubelith._validation import Validator, validate
from kubelith._wire import to_protobuf, to_wire, unknown_fields

if TYPE_CHECKING:
    from kubelith._resource import resource
    from kubelith._resource.asynchronous import AsyncResource
    from kubelith._resource.endpoint import Listing
    from kubelith._resource.synchronous import Resource
    from kubelith._resource.watching import Event
    from kubelith._server import Server
else:
    # What only some programs use is imported when they do.
    _MODULES = {
        "resource": "_resource",
        "AsyncResource": "_resource.asynchronous",
        "Listing": "_resource.endpoint",
        "Resource": "_resource.synchronous",
        "Event": "_resource.watching",
        "Server": "_server",
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'kubelith' has no attribute {name!r}", name=name)
        return getattr(import_module(f"kubelith.{_MODULES[name]}"), name)

    def __dir__():
        return sorted({*globals(), *_MODULES})


__all__ = [
    "ApiError",
    "ApiResource",
    "AsyncResource",
    "Change",
    "Cluster",
    "Diff",
    "Error",
    "Event",
    "Finding",
    "KindError",
    "Listing",
    "Model",
    "ParseError",
    "Quantity",
    "Report",
    "Resource",
    "Result",
    "Results",
    "Rule",
    "Server",
    "ValidationError",
    "Validator",
    "__version__",
    "accelerate",
    "apply_patch",
    "decelerate",
    "diff",
    "dumps",
    "dumps_all",
    "explain",
    "from_dict",
    "load",
    "load_all",
    "loads",
    "make_patch",
    "models",
    "models_from_crd",
    "resource",
    "rules",
    "to_protobuf",
    "to_wire",
    "unknown_fields",
    "validate",
]
