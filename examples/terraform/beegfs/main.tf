# The BeegfsDriver of examples/python/beegfs_driver.py. Run it with the driver's CRD:
#   KUBELITH_SCHEMAS=path/to/crd.yaml tofu plan

terraform {
  required_providers {
    kubelith = { source = "kubelith/kubelith" }
  }
}

variable "log_level" {
  type    = number
  default = 3
}

data "kubelith_beegfs_csi_netapp_com_beegfs_driver_v1_manifest" "driver" {
  metadata = {
    name      = "csi-beegfs-cr"
    namespace = "default"
    labels    = { "app.kubernetes.io/version" = "1.10" }
  }
  spec = {
    log_level = var.log_level
    container_image_overrides = {
      beegfs_csi_driver = { image = "registry.example.com/beegfs-csi-driver", tag = "1.10" }
    }
    container_resource_overrides = {
      node_beegfs = { limits = { cpu = "500m", memory = "256Mi" }, requests = { cpu = "100m" } }
    }
    node_affinity_node_service = {
      required_during_scheduling_ignored_during_execution = {
        node_selector_terms = [
          { match_expressions = [{ key = "example.com/rack", operator = "In", values = ["010", "no"] }] },
        ]
      }
    }
    plugin_config = {
      # The keys of a map, such as beegfs_client_conf, are never converted.
      config = { conn_interfaces = ["ib0"], beegfs_client_conf = { connMgmtdPortTCP = "9008" } }
      file_system_specific_configs = [
        { sys_mgmtd_host = "10.10.0.1", config = { conn_rdma_interfaces = ["ib1"] } },
      ]
    }
  }
}

output "yaml" {
  value = data.kubelith_beegfs_csi_netapp_com_beegfs_driver_v1_manifest.driver.yaml
}
