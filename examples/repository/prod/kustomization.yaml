namespace: prod
resources:
  - ../base
patches:
  - path: memory.yaml
