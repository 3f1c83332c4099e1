"""Moves each Deployment in a file to a mirror registry, and checks it as an update: python change_image.py FILE"""

import copy
import sys

import kubelith
from kubelith.models import V1Deployment

for before in kubelith.load_all(sys.argv[1], type=dict):
    if isinstance(before, V1Deployment):
        after = copy.deepcopy(before)
        for container in after.spec.template.spec.containers:
            container.image = f"mirror.example.com/{container.image}"
        kubelith.validate(after, previous=before).raise_if_invalid()
        print("---", kubelith.dumps(after, format="yaml"), sep="\n", end="")
