"""Prints the API server's verdict on each file: python validate.py FILE..."""

import sys
from pathlib import Path

import kubelith

validator = kubelith.Validator(release="1.34")
reports = {name: validator.validate(Path(name)) for name in sys.argv[1:]}
for name, report in reports.items():
    print(f"{name}: {report}")
sys.exit(0 if all(reports.values()) else 1)
