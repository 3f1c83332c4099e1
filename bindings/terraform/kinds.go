package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	kubelith "github.com/kubelith/kubelith/go"
)

// kind is a kind in one API version, with the name of its data source.
type kind struct {
	kubelith.Kind
	sourceName string
	servedBy   []settings // one for each release
	// The fields are read on first use, since Terraform starts a provider several times and asks for all of them once.
	root func() (*kubelith.Field, error)
}

// loadKinds gives the kinds of every release, each as the newest release that serves it has it, and the custom ones.
// The release that the user wants is not known yet.
func loadKinds(validators *validators) ([]*kind, error) {
	choices := []settings{{}}
	releases := kubelith.Releases()
	for _, release := range slices.Backward(releases[:len(releases)-1]) {
		choices = append(choices, settings{release: release, withoutCRDs: true})
	}

	var kinds []*kind
	seen := map[[2]string]*kind{}
	uses := map[string]int{}
	for _, chosen := range choices {
		validator, err := validators.get(chosen)
		if err != nil {
			return nil, err
		}
		served, err := validator.Kinds()
		if err != nil {
			return nil, err
		}
		for _, one := range served {
			key := [2]string{one.APIVersion, one.Kind}
			if seen[key] == nil {
				name := baseName(one)
				if uses[name]++; uses[name] > 1 {
					name = fmt.Sprintf("%s_%d", name, uses[name])
				}
				root := sync.OnceValues(func() (*kubelith.Field, error) { return readRoot(validator, one) })
				seen[key] = &kind{Kind: one, sourceName: "kubelith_" + name + "_manifest", root: root}
				kinds = append(kinds, seen[key])
			}
			seen[key].servedBy = append(seen[key].servedBy, chosen)
		}
	}
	return kinds, nil
}

// baseName gives such as "networking_k8s_io_ingress_v1".
func baseName(kind kubelith.Kind) string {
	parts := strings.Split(kind.APIVersion, "/")
	parts = slices.Insert(parts, len(parts)-1, kind.SnakeName)
	return strings.NewReplacer(".", "_", "-", "_").Replace(strings.Join(parts, "_"))
}

// The names that Terraform, or the provider, keeps for itself at the top of a data block.
var reservedNames = []string{
	"connection", "count", "depends_on", "for_each", "lifecycle", "locals", "provider", "provisioner",
	"api_version", yamlAttribute, otherFieldsAttribute,
}

// readRoot gives the fields of a kind, adjusted to what a data block can hold.
func readRoot(validator *kubelith.Validator, kind kubelith.Kind) (*kubelith.Field, error) {
	root, err := validator.Explain(kind.APIVersion, kind.Kind, -1)
	if err != nil {
		return nil, err
	}
	for i := range root.Fields {
		field := &root.Fields[i]
		if field.Name == "apiVersion" {
			field.SnakeName = "api_version" // even if a CRD has a field of that very name
		} else if slices.Contains(reservedNames, field.SnakeName) {
			field.SnakeName += "_" // as no converted name ends
		}
		if field.Name != "metadata" {
			adjust(field, map[string]*kubelith.Field{})
		}
	}
	for _, name := range []string{"spec", "status"} {
		if root.PreservesUnknownFields && fieldNamed(root, name) == nil {
			root.Fields = append(root.Fields, kubelith.Field{Name: name, SnakeName: name, Type: "any"})
		}
	}
	return root, nil
}

// adjust gives a recursive object the fields of the one around it, which `outer` has by type name.
//
// It also takes managedFields out of templates. They mean nothing there, and their free-form part would make a dynamic
// attribute of each list around them, such as a pod's volumes.
func adjust(field *kubelith.Field, outer map[string]*kubelith.Field) {
	switch {
	case field.Items != nil:
		adjust(field.Items, outer)
	case field.Recursive:
		field.Fields = outer[field.TypeName].Fields
	case field.TypeName == "meta/v1.ObjectMeta":
		field.Fields = slices.DeleteFunc(field.Fields, func(f kubelith.Field) bool { return f.Name == "managedFields" })
	default:
		outer[field.TypeName] = field
		for i := range field.Fields {
			adjust(&field.Fields[i], outer)
		}
	}
}

// fieldNamed finds a field by its attribute's name or else by its own. It gives nil if there is none.
func fieldNamed(object *kubelith.Field, name string) *kubelith.Field {
	var found *kubelith.Field
	for i := range object.Fields {
		if field := &object.Fields[i]; field.SnakeName == name {
			return field
		} else if field.Name == name {
			found = field
		}
	}
	return found
}
