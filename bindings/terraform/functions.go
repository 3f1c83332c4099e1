package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	kubelith "github.com/kubelith/kubelith/go"
)

var (
	textParameter = function.StringParameter{Name: "text", Description: "Any number of objects, as YAML or JSON."}
	// Terraform calls a function on a provider that it has not configured.
	settingsParameter = function.DynamicParameter{
		Name:        "settings",
		Description: "At most one object with the settings of the provider's block.",
	}
)

// validatorFor takes the settings of a call, which start at the argument with the given index.
func (p *kubelithProvider) validatorFor(ctx context.Context, given []types.Dynamic, index int64) (*kubelith.Validator, *function.FuncError) {
	if len(given) > 1 {
		return nil, function.NewArgumentFuncError(index+1, "give all the settings in one object")
	}
	var chosen settings
	for _, argument := range given {
		object, err := argument.ToTerraformValue(ctx)
		if err == nil {
			chosen, err = readSettings(object)
		}
		if err != nil {
			return nil, function.NewArgumentFuncError(index, err.Error())
		}
	}
	validator, err := p.validators.get(chosen)
	if err != nil {
		return nil, function.NewFuncError(err.Error())
	}
	return validator, nil
}

// check judges the text of a call that takes a text and settings.
func (p *kubelithProvider) check(ctx context.Context, req function.RunRequest) (string, kubelith.Report, *function.FuncError) {
	var manifests string
	var given []types.Dynamic
	if failure := req.Arguments.Get(ctx, &manifests, &given); failure != nil {
		return "", kubelith.Report{}, failure
	}
	validator, failure := p.validatorFor(ctx, given, 1)
	if failure != nil {
		return "", kubelith.Report{}, failure
	}
	report, err := validator.Check([]byte(manifests), nil)
	if err != nil {
		return "", report, function.NewFuncError(err.Error())
	}
	return manifests, report, nil
}

type findingModel struct {
	Field   string `tfsdk:"field"`
	Reason  string `tfsdk:"reason"`
	Rule    string `tfsdk:"rule"`
	Message string `tfsdk:"message"`
	Line    int    `tfsdk:"line"`
	Column  int    `tfsdk:"column"`
	Stage   string `tfsdk:"stage"`
	Kind    string `tfsdk:"kind"`
	Name    string `tfsdk:"name"`
}

type reportModel struct {
	Valid    bool           `tfsdk:"valid"`
	Errors   []findingModel `tfsdk:"errors"`
	Warnings []findingModel `tfsdk:"warnings"`
	Pods     []findingModel `tfsdk:"pods"`
}

func findingModels(findings kubelith.Findings) []findingModel {
	models := make([]findingModel, len(findings))
	for i, finding := range findings {
		models[i] = findingModel{
			finding.Field, finding.Reason, finding.Rule, finding.Message, finding.Line, finding.Column,
			finding.Stage, finding.Object.Kind, finding.Object.Name,
		}
	}
	return models
}

type validateFunction struct{ provider *kubelithProvider }

func (validateFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "validate"
}

func (validateFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	findings := types.ListType{ElemType: types.ObjectType{AttrTypes: map[string]attr.Type{
		"field": types.StringType, "reason": types.StringType, "rule": types.StringType, "message": types.StringType,
		"line": types.Int64Type, "column": types.Int64Type,
		"stage": types.StringType, "kind": types.StringType, "name": types.StringType,
	}}}
	resp.Definition = function.Definition{
		Summary:           "Gives the API server's verdict on a text: valid, errors, warnings and pods.",
		Parameters:        []function.Parameter{textParameter},
		VariadicParameter: settingsParameter,
		Return: function.ObjectReturn{
			AttributeTypes: map[string]attr.Type{"valid": types.BoolType, "errors": findings, "warnings": findings, "pods": findings},
		},
	}
}

func (f validateFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var report kubelith.Report
	if _, report, resp.Error = f.provider.check(ctx, req); resp.Error == nil {
		model := reportModel{report.Valid(), findingModels(report.Errors), findingModels(report.Warnings), findingModels(report.Pods)}
		resp.Error = resp.Result.Set(ctx, model)
	}
}

type requireValidFunction struct{ provider *kubelithProvider }

func (requireValidFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "require_valid"
}

func (requireValidFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary:           "Gives a text back unchanged if the API server would accept it, and else fails.",
		Parameters:        []function.Parameter{textParameter},
		VariadicParameter: settingsParameter,
		Return:            function.StringReturn{},
	}
}

func (f requireValidFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	manifests, report, failure := f.provider.check(ctx, req)
	switch {
	case failure != nil:
		resp.Error = failure
	case report.Err() != nil:
		resp.Error = function.NewArgumentFuncError(0, report.Err().Error())
	default:
		resp.Error = resp.Result.Set(ctx, manifests)
	}
}

// manifestFunction does what a data source does, in an expression.
type manifestFunction struct{ provider *kubelithProvider }

func (manifestFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "manifest"
}

func (manifestFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Gives the YAML of an object if the API server would accept it, and else fails.",
		Parameters: []function.Parameter{
			function.StringParameter{Name: "api_version", Description: `Such as "apps/v1".`},
			function.StringParameter{Name: "kind", Description: `Such as "Deployment".`},
			function.DynamicParameter{Name: "attributes", Description: "An object with the arguments of the kind's data source."},
		},
		VariadicParameter: settingsParameter,
		Return:            function.StringReturn{},
	}
}

func (f manifestFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var apiVersion, name string
	var attributes types.Dynamic
	var given []types.Dynamic
	if resp.Error = req.Arguments.Get(ctx, &apiVersion, &name, &attributes, &given); resp.Error != nil {
		return
	}
	var validator *kubelith.Validator
	if validator, resp.Error = f.provider.validatorFor(ctx, given, 3); resp.Error != nil {
		return
	}
	if manifest, err := f.write(ctx, validator, apiVersion, name, attributes); err != nil {
		resp.Error = function.NewFuncError(err.Error())
	} else {
		resp.Error = resp.Result.Set(ctx, string(manifest))
	}
}

func (f manifestFunction) write(ctx context.Context, validator *kubelith.Validator, apiVersion, name string, attributes types.Dynamic) ([]byte, error) {
	kinds := f.provider.kinds
	index := slices.IndexFunc(kinds, func(k *kind) bool { return k.APIVersion == apiVersion && k.Kind.Kind == name })
	if index < 0 {
		return nil, fmt.Errorf("there is no kind %q in %q; for a custom resource, add its CRD to KUBELITH_SCHEMAS", name, apiVersion)
	}
	root, err := kinds[index].root()
	if err != nil {
		return nil, err
	}
	value, err := attributes.ToTerraformValue(ctx)
	if err != nil {
		return nil, err
	}
	members, ok := membersOf(value)
	if !ok {
		return nil, fmt.Errorf("write the attributes as an object, such as { metadata = { name = %q } }", "web")
	}
	object := newDraft(kinds[index], root, members)
	problems, _, err := object.judge(validator)
	if err != nil {
		return nil, err
	}
	if len(problems) != 0 {
		lines := make([]string, len(problems))
		for i, problem := range problems {
			lines[i] = problem.String()
		}
		return nil, fmt.Errorf("invalid %s:\n%s", name, strings.Join(lines, "\n"))
	}
	return kubelith.ToYAML(object.json)
}
