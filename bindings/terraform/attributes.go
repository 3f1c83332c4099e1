package main

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	kubelith "github.com/kubelith/kubelith/go"
)

const (
	yamlAttribute        = "yaml"
	otherFieldsAttribute = "other_fields"
)

// schemaOf gives the schema of a kind's data source. Every argument is optional, because only the verdict knows when
// one is needed, and it names the whole path.
//
// Terraform drops an unknown name from a nested attribute before any provider sees it. So unless the schema is for an
// editor, an attribute that holds objects is dynamic, and the provider checks the names in it.
func schemaOf(kind *kind, root *kubelith.Field, isNested bool) schema.Schema {
	attributes := make(map[string]schema.Attribute, len(root.Fields))
	for i := range root.Fields {
		if field := &root.Fields[i]; isNested || kind.plainType(field) != nil {
			attributes[field.SnakeName], _ = kind.attributeOf(field)
		} else {
			attributes[field.SnakeName] = schema.DynamicAttribute{Optional: true, Description: describe(field)}
		}
	}
	attributes["api_version"] = schema.StringAttribute{Computed: true, Description: kind.APIVersion}
	attributes["kind"] = schema.StringAttribute{Computed: true, Description: kind.Kind.Kind}
	isSecret := kind.APIVersion == "v1" && kind.Kind.Kind == "Secret"
	attributes[yamlAttribute] = schema.StringAttribute{Computed: true, Sensitive: isSecret, Description: "The manifest."}
	if isSecret {
		for _, name := range []string{"data", "string_data"} {
			values := attributes[name].(schema.MapAttribute)
			values.Sensitive = true
			attributes[name] = values
		}
	}
	if root.PreservesUnknownFields {
		attributes[otherFieldsAttribute] = schema.DynamicAttribute{
			Optional: true, Description: "More top-level fields, which the CRD allows and does not name.",
		}
	}
	summary := fmt.Sprintf("A manifest for the kind %s of %s. %s", kind.Kind.Kind, kind.APIVersion, root.Description)
	return schema.Schema{Description: strings.TrimSpace(summary), Attributes: attributes}
}

// attributesOf also says whether any attribute, at any depth, is dynamic.
func (k *kind) attributesOf(object *kubelith.Field) (attributes map[string]schema.Attribute, hasDynamic bool) {
	attributes = make(map[string]schema.Attribute, len(object.Fields))
	for i := range object.Fields {
		attribute, isDynamic := k.attributeOf(&object.Fields[i])
		attributes[object.Fields[i].SnakeName] = attribute
		hasDynamic = hasDynamic || isDynamic
	}
	return attributes, hasDynamic
}

// attributeOf gives a dynamic attribute wherever a type of Terraform would change or drop a value. The items of its
// lists and maps must have one type, so those are dynamic if anything in them is.
func (k *kind) attributeOf(field *kubelith.Field) (attribute schema.Attribute, hasDynamic bool) {
	text := describe(field)
	switch plain := k.plainType(field).(type) {
	case types.ListType:
		return schema.ListAttribute{Optional: true, Description: text, ElementType: plain.ElemType}, false
	case types.MapType:
		return schema.MapAttribute{Optional: true, Description: text, ElementType: plain.ElemType}, false
	case basetypes.BoolType:
		return schema.BoolAttribute{Optional: true, Description: text}, false
	case basetypes.NumberType:
		return schema.NumberAttribute{Optional: true, Description: text}, false
	case basetypes.StringType:
		return schema.StringAttribute{Optional: true, Description: text}, false
	}
	if isClosedObject(field) {
		attributes, hasDynamic := k.attributesOf(field)
		return schema.SingleNestedAttribute{
			Optional: true, Description: text, Attributes: attributes, CustomType: typeOf(attributes),
		}, hasDynamic
	}
	if field.Items != nil && isClosedObject(field.Items) {
		if attributes, hasDynamic := k.attributesOf(field.Items); !hasDynamic {
			item := schema.NestedAttributeObject{Attributes: attributes, CustomType: typeOf(attributes)}
			if field.Type == "list" {
				return schema.ListNestedAttribute{Optional: true, Description: text, NestedObject: item}, false
			}
			return schema.MapNestedAttribute{Optional: true, Description: text, NestedObject: item}, false
		}
	}
	return schema.DynamicAttribute{Optional: true, Description: text}, true
}

// typeOf gives the type that the framework would otherwise work out anew for each step of the path to each value.
func typeOf(attributes map[string]schema.Attribute) types.ObjectType {
	object := types.ObjectType{AttrTypes: make(map[string]attr.Type, len(attributes))}
	for name, attribute := range attributes {
		object.AttrTypes[name] = attribute.GetType()
	}
	return object
}

func isClosedObject(field *kubelith.Field) bool {
	return field.Type == "object" && !field.PreservesUnknownFields && !field.Recursive
}

// plainType gives the type of a scalar, or of lists and maps of one, and else nil.
func (k *kind) plainType(field *kubelith.Field) attr.Type {
	switch field.Type {
	case "string", "quantity":
		return types.StringType
	case "integer", "number":
		return types.NumberType
	case "boolean":
		return types.BoolType
	case "int-or-string":
		// A built-in field never takes digits as a string, so the encoder can turn them back. A CRD may take both.
		if !k.Custom {
			return types.StringType
		}
	case "list":
		if items := k.plainType(field.Items); items != nil {
			return types.ListType{ElemType: items}
		}
	case "map":
		if items := k.plainType(field.Items); items != nil {
			return types.MapType{ElemType: items}
		}
	}
	return nil
}

// describe gives the text that editors show for an attribute.
func describe(field *kubelith.Field) string {
	parts := []string{field.Description}
	if field.Required && field.Default == nil {
		parts = append(parts, "Required.")
	}
	if len(field.Enum) != 0 {
		parts = append(parts, fmt.Sprintf("One of %s.", field.Enum))
	}
	if field.Default != nil {
		parts = append(parts, fmt.Sprintf("The server's default is %s.", field.Default))
	}
	if field.Gate != "" {
		parts = append(parts, fmt.Sprintf("It needs the feature gate %s.", field.Gate))
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}
