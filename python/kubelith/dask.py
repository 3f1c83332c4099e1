"""Validates many files on a Dask cluster. It needs the extra: pip install 'kubelith[dask]'."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

import dask.bag
import fsspec
from dask.delayed import delayed

from kubelith._report import Report
from kubelith._validation import Validator

__all__ = ["validate_files"]


def validate_files(paths: Iterable[str | os.PathLike[str]], validator: Validator | None = None) -> Any:
    """A dask.bag.Bag of (path, Report), in the order given, with one partition for each file.

    The workers open the paths with fsspec, so each may be a URL such as s3://dumps/east.json.gz.
    """
    shared = delayed(validator or Validator(), traverse=False)  # one task, so that each worker gets it once
    partitions = [delayed(_validate_file)(os.fspath(path), shared) for path in paths]
    return dask.bag.from_delayed(partitions) if partitions else dask.bag.from_sequence([])


def _validate_file(path: str, validator: Validator) -> list[tuple[str, Report]]:
    with fsspec.open(path, "rb", compression="infer") as file:
        return [(path, validator.validate(file.read()))]
