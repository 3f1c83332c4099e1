# A Deployment, which needs no CRD: tofu plan

terraform {
  required_providers {
    kubelith = { source = "kubelith/kubelith" }
  }
}

provider "kubelith" {
  kubernetes_version = "1.34"
}

data "kubelith_apps_deployment_v1_manifest" "web" {
  metadata = { name = "web" }
  spec = {
    replicas = 2
    selector = { match_labels = { app = "web" } }
    template = {
      metadata = { labels = { app = "web" } }
      spec = {
        containers = [{
          name            = "web"
          image           = "registry.example.com/web:2.4"
          ports           = [{ name = "http", container_port = 8080 }]
          readiness_probe = { http_get = { path = "/ready", port = 8080 } }
          resources       = { limits = { memory = "256Mi" } }
        }]
      }
    }
  }
}

output "yaml" {
  value = data.kubelith_apps_deployment_v1_manifest.web.yaml
}
