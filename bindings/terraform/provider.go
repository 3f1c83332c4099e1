package main

import (
	"context"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	kubelith "github.com/kubelith/kubelith/go"
)

type kubelithProvider struct {
	validators *validators
	kinds      []*kind
	// Whether schemas spell out the attributes of objects, as editors want. Terraform then drops misspelt names.
	hasNestedSchemas bool
	// Why there are no kinds, if there are none.
	loadError error
	// The validator for the provider's block. It is nil until Terraform has configured the provider with known values.
	configured atomic.Pointer[kubelith.Validator]
}

func newProvider(schemaPaths []string, hasNestedSchemas bool) *kubelithProvider {
	p := &kubelithProvider{validators: newValidators(schemaPaths), hasNestedSchemas: hasNestedSchemas}
	p.kinds, p.loadError = loadKinds(p.validators)
	return p
}

func (p *kubelithProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "kubelith"
	resp.Version = kubelith.Version()
}

func (p *kubelithProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	if p.loadError != nil {
		resp.Diagnostics.AddError("Cannot load the CRDs in KUBELITH_SCHEMAS", p.loadError.Error())
	}
	resp.Schema = schema.Schema{
		Description: "Typed Kubernetes manifests, judged as the API server would judge them, with no cluster.",
		Attributes: map[string]schema.Attribute{
			releaseSetting: schema.StringAttribute{
				Optional:    true,
				Description: `The release to judge as, such as "1.34" or "v1.34.3". The default is the newest.`,
			},
			gatesSetting: schema.MapAttribute{
				Optional:    true,
				ElementType: types.BoolType,
				Description: "The feature gates that differ from the release's defaults.",
			},
		},
	}
	for _, setting := range runSettings {
		resp.Schema.Attributes[setting.name] = setting.attribute()
	}
}

func (p *kubelithProvider) Configure(_ context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	if !req.Config.Raw.IsFullyKnown() {
		return
	}
	validator, err := p.validators.forSettings(req.Config.Raw)
	if err != nil {
		resp.Diagnostics.AddError("Invalid settings for the kubelith provider", err.Error())
		return
	}
	p.configured.Store(validator)
}

func (p *kubelithProvider) DataSources(context.Context) []func() datasource.DataSource {
	var sources []func() datasource.DataSource
	for _, kind := range p.kinds {
		sources = append(sources, func() datasource.DataSource { return manifestSource{p, kind} })
	}
	return sources
}

func (p *kubelithProvider) Resources(context.Context) []func() resource.Resource { return nil }

func (p *kubelithProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{
		func() function.Function { return validateFunction{p} },
		func() function.Function { return requireValidFunction{p} },
		func() function.Function { return manifestFunction{p} },
	}
}
