apiVersion: v1
kind: ConfigMap
metadata:
  name: a
  labels: &a {x: "1"}
data:
  <<: [*a]
  text: |
    one
---
- !!binary aGk=
- {0x10: 1_0.5, on: ~}
