# A 2x2 block of a 3x3 grid: each device has two neighbours in the set. gpu-0-1 is in use, so the block is lower left:
#   kubelith allocate --node node-1 --feature-gates DRACELDeviceConstraint=true examples/devices/grid.yaml
apiVersion: v1
kind: Node
metadata:
  name: node-1
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata:
  name: gpu
spec:
  selectors:
    - cel:
        expression: device.driver == "gpu.example.com"
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata:
  name: node-1-gpus
spec:
  driver: gpu.example.com
  nodeName: node-1
  pool: {name: node-1, generation: 1, resourceSliceCount: 1}
  devices:
    - {name: gpu-0-0, attributes: {row: {int: 0}, column: {int: 0}}}
    - {name: gpu-0-1, attributes: {row: {int: 0}, column: {int: 1}}}
    - {name: gpu-0-2, attributes: {row: {int: 0}, column: {int: 2}}}
    - {name: gpu-1-0, attributes: {row: {int: 1}, column: {int: 0}}}
    - {name: gpu-1-1, attributes: {row: {int: 1}, column: {int: 1}}}
    - {name: gpu-1-2, attributes: {row: {int: 1}, column: {int: 2}}}
    - {name: gpu-2-0, attributes: {row: {int: 2}, column: {int: 0}}}
    - {name: gpu-2-1, attributes: {row: {int: 2}, column: {int: 1}}}
    - {name: gpu-2-2, attributes: {row: {int: 2}, column: {int: 2}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata:
  name: running
spec:
  devices:
    requests:
      - name: gpu
        exactly: {deviceClassName: gpu}
status:
  allocation:
    devices:
      results:
        - {request: gpu, driver: gpu.example.com, pool: node-1, device: gpu-0-1}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata:
  name: block
spec:
  devices:
    requests:
      - name: gpus
        exactly: {deviceClassName: gpu, count: 4}
    constraints:
      - requests: [gpus]
        cel:
          expression: |
            cel.bind(cells, devices.map(d, d.attributes["gpu.example.com"]),
              cells.all(a, cells.filter(b,
                (a.row - b.row) * (a.row - b.row) + (a.column - b.column) * (a.column - b.column) == 1
              ).size() == 2))
