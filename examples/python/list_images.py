"""Lists each Deployment's image with the official client, accelerated: python list_images.py"""

import kubernetes

import kubelith

kubelith.accelerate()  # the only change

kubernetes.config.load_kube_config()
for deployment in kubernetes.client.AppsV1Api().list_deployment_for_all_namespaces().items:
    print(deployment.metadata.name, deployment.spec.template.spec.containers[0].image)
