"""A mutating webhook that gives each container a memory limit of twice its request.

uvicorn mutating_webhook:app --ssl-certfile tls.crt --ssl-keyfile tls.key
"""

import base64
import copy

from fastapi import FastAPI

import kubelith
from kubelith.models import V1AdmissionResponse, V1AdmissionReview, V1Pod

app = FastAPI()


def with_memory_limits(pod: V1Pod) -> V1Pod:
    pod = copy.deepcopy(pod)
    for container in pod.spec.containers:
        resources = container.resources
        if resources and resources.requests and "memory" in resources.requests:
            limit = kubelith.Quantity(resources.requests["memory"]) * 2
            resources.limits = {"memory": str(limit)} | (resources.limits or {})
    return pod


@app.post("/mutate")
def mutate(review: V1AdmissionReview) -> V1AdmissionReview:
    pod: V1Pod = review.request.object
    response = V1AdmissionResponse(uid=review.request.uid, allowed=True)
    if patch := kubelith.make_patch(pod, with_memory_limits(pod), "json"):
        response.patch = base64.b64encode(kubelith.dumps(patch).encode()).decode()
        response.patch_type = "JSONPatch"
    return V1AdmissionReview(response=response)
