package main

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	kubelith "github.com/kubelith/kubelith/go"
)

// manifestSource is the data source of one kind.
type manifestSource struct {
	provider *kubelithProvider
	kind     *kind
}

func (s manifestSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = s.kind.sourceName
}

func (s manifestSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	root, err := s.kind.root()
	if err != nil {
		resp.Diagnostics.AddError("Cannot load the CRDs in KUBELITH_SCHEMAS", err.Error())
		return
	}
	resp.Schema = schemaOf(s.kind, root, s.provider.hasNestedSchemas)
}

// ValidateConfig is all that the plan sees of a data source whose Read must wait for the apply. Terraform calls it
// before it configures the provider.
func (s manifestSource) ValidateConfig(_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	if s.provider.configured.Load() != nil {
		return // Read comes next, with the whole verdict
	}
	errors, err := s.draft(req.Config.Raw).errorsAnywhere(s.provider.validators)
	s.report(errors, err, &resp.Diagnostics)
}

func (s manifestSource) Read(_ context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	validator := s.provider.configured.Load()
	if validator == nil {
		resp.Diagnostics.AddError("The settings of the kubelith provider are not known yet",
			"Give them values that are known in the plan, or add depends_on to this data source "+
				"so that it is read in the apply.")
		return
	}
	object := s.draft(req.Config.Raw)
	errors, warnings, err := object.judge(validator)
	s.report(errors, err, &resp.Diagnostics)
	for _, warning := range warnings {
		resp.Diagnostics.AddAttributeWarning(warning.at.path(), "Questionable "+s.kind.Kind.Kind, warning.String())
	}
	if resp.Diagnostics.HasError() {
		return
	}
	manifest, err := kubelith.ToYAML(object.json)
	if err != nil {
		resp.Diagnostics.AddError("Cannot write the manifest", err.Error())
		return
	}
	attributes, _ := membersOf(req.Config.Raw)
	attributes = maps.Clone(attributes)
	root, _ := s.kind.root()
	for i := range root.Fields {
		field := &root.Fields[i]
		if given := attributes[field.SnakeName]; !given.IsNull() && !s.provider.hasNestedSchemas {
			_, typed := s.kind.typed(field, []tftypes.Value{given})
			attributes[field.SnakeName] = typed[0]
		}
	}
	attributes["api_version"] = text(s.kind.APIVersion)
	attributes["kind"] = text(s.kind.Kind.Kind)
	attributes[yamlAttribute] = text(string(manifest))
	resp.State.Raw = tftypes.NewValue(req.Config.Raw.Type(), attributes)
}

func (s manifestSource) draft(config tftypes.Value) *draft {
	root, _ := s.kind.root() // Schema has reported any error
	attributes, _ := membersOf(config)
	return newDraft(s.kind, root, attributes)
}

func (s manifestSource) report(errors []problem, err error, diagnostics *diag.Diagnostics) {
	if err != nil {
		diagnostics.AddError("Cannot judge the manifest", err.Error())
	}
	for _, problem := range errors {
		diagnostics.AddAttributeError(problem.at.path(), "Invalid "+s.kind.Kind.Kind, problem.String())
	}
}
