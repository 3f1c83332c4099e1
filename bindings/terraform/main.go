// Command terraform-provider-kubelith gives Terraform and OpenTofu typed Kubernetes manifests, judged as the API server
// would judge them. docs/terraform.md is its manual.
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
)

func main() {
	// The schemas are built once and kept, so collecting while they grow finds nothing to free.
	debug.SetGCPercent(400)
	if os.Getenv("TF_LOG") == "" && os.Getenv("TF_LOG_PROVIDER") == "" && os.Getenv("TF_LOG_SDK") == "" {
		// The framework would write several lines for each attribute, for Terraform to parse and drop.
		os.Setenv("TF_LOG_SDK", "off")
	}
	// Terraform asks for schemas before it configures a provider, so no setting of the provider could name these.
	schemaPaths := filepath.SplitList(os.Getenv("KUBELITH_SCHEMAS"))
	hasNestedSchemas := os.Getenv("KUBELITH_NESTED_SCHEMAS") == "1"
	create := func() provider.Provider { return newProvider(schemaPaths, hasNestedSchemas) }
	options := providerserver.ServeOpts{Address: "registry.terraform.io/kubelith/kubelith"}
	if err := providerserver.Serve(context.Background(), create, options); err != nil {
		log.Fatal(err)
	}
}
