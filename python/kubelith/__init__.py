"""Kubernetes objects at native speed, and the API server's verdict on them with no cluster."""

from kubelith import models
from kubelith._accelerate import accelerate, decelerate
from kubelith._cluster import Cluster
from kubelith._custom import models_from_crd
from kubelith._description import ApiResource
from kubelith._errors import Error, KindError, ParseError, ValidationError
from kubelith._explain import explain
from kubelith._model import Model
from kubelith._native import Quantity, __version__
from kubelith._report import Finding, Report
from kubelith._text import dumps, dumps_all, from_dict, load, load_all, loads
from kubelith._validation import Validator, validate
from kubelith._wire import to_wire, unknown_fields

__all__ = [
    "ApiResource",
    "Cluster",
    "Error",
    "Finding",
    "KindError",
    "Model",
    "ParseError",
    "Quantity",
    "Report",
    "ValidationError",
    "Validator",
    "__version__",
    "accelerate",
    "decelerate",
    "dumps",
    "dumps_all",
    "explain",
    "from_dict",
    "load",
    "load_all",
    "loads",
    "models",
    "models_from_crd",
    "to_wire",
    "unknown_fields",
    "validate",
]
