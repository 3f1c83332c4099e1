"""Builds a BeegfsDriver from its CRD, checks it and prints its YAML: python beegfs_driver.py CRD [LOG_LEVEL]"""

import sys

import kubelith
from kubelith.models import V1ObjectMeta

beegfs = kubelith.models_from_crd(sys.argv[1])

# An argument is a model or a dict. The keys of a map, such as beegfs_client_conf, are never converted.
driver = beegfs.V1BeegfsDriver(
    metadata=V1ObjectMeta(name="csi-beegfs-cr", namespace="default", labels={"app.kubernetes.io/version": "1.10"}),
    spec=beegfs.V1BeegfsDriverSpec(
        log_level=int(sys.argv[2]) if len(sys.argv) > 2 else 3,
        container_image_overrides={
            "beegfs_csi_driver": {"image": "registry.example.com/beegfs-csi-driver", "tag": "1.10"},
        },
        container_resource_overrides={
            "node_beegfs": {"limits": {"cpu": "500m", "memory": "256Mi"}, "requests": {"cpu": "100m"}},
        },
        node_affinity_node_service={
            "required_during_scheduling_ignored_during_execution": {
                "node_selector_terms": [
                    {"match_expressions": [{"key": "example.com/rack", "operator": "In", "values": ["010", "no"]}]},
                ],
            },
        },
        plugin_config=beegfs.V1BeegfsDriverSpecPluginConfig(
            config={"conn_interfaces": ["ib0"], "beegfs_client_conf": {"connMgmtdPortTCP": "9008"}},
            file_system_specific_configs=[
                {"sys_mgmtd_host": "10.10.0.1", "config": {"conn_rdma_interfaces": ["ib1"]}},
            ],
        ),
    ),
)

report = kubelith.validate(driver)
if not report.valid:
    sys.exit(str(report))
print(kubelith.dumps(driver, format="yaml"), end="")
