package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	kubelith "github.com/kubelith/kubelith/go"
)

// runSetting says how objects are sent, or to what cluster.
type runSetting struct {
	name, description string
	shape             tftypes.Type
	// option is nil if the command has a flag of the same name.
	option func(value string) kubelith.Option
}

var textList = tftypes.List{ElementType: tftypes.String}

var runSettings = []runSetting{
	{"admission", "Run the server's default admission plugins, and judge the pods of workloads.", tftypes.Bool, nil},
	{"pod_security", "The level enforced where a namespace has no label. It implies admission.", tftypes.String, nil},
	{"cluster", "Files and folders with what the cluster holds. It implies admission.", textList,
		func(path string) kubelith.Option { return kubelith.ClusterState(kubelith.File(path)) }},
	{"previous", "The objects as they are now, as YAML or JSON.", tftypes.String,
		func(text string) kubelith.Option { return kubelith.Previous(kubelith.Bytes("previous", []byte(text))) }},
	{"namespace", "For objects that name none.", tftypes.String, nil},
	{"method", "How objects are sent: create, replace, apply or server-side.", tftypes.String, nil},
	{"field_manager", "Who owns the fields that are sent.", tftypes.String, nil},
	{"force_conflicts", "Let a server-side apply take fields from their owners.", tftypes.Bool, nil},
	{"subresource", "Judge a write to it, such as status or scale.", tftypes.String, nil},
	{"as", "Who sends the objects. The default is an administrator.", tftypes.String, nil},
	{"as_groups", "The groups of that user.", textList,
		func(group string) kubelith.Option { return kubelith.Setting("as-group", group) }},
}

func (s runSetting) attribute() schema.Attribute {
	switch {
	case s.shape.Is(tftypes.Bool):
		return schema.BoolAttribute{Optional: true, Description: s.description}
	case s.shape.Is(tftypes.String):
		return schema.StringAttribute{Optional: true, Description: s.description}
	}
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, Description: s.description}
}

// words gives a value as the command would get it: once for each item, and not at all for a null.
func (s runSetting) words(value tftypes.Value) ([]string, error) {
	switch {
	case value.IsNull():
		return nil, nil
	case s.shape.Is(tftypes.Bool):
		var enabled bool
		if value.As(&enabled) != nil {
			return nil, fmt.Errorf("set %s to true or false", s.name)
		}
		return []string{strconv.FormatBool(enabled)}, nil
	case s.shape.Is(tftypes.String):
		words := make([]string, 1)
		if value.As(&words[0]) != nil {
			return nil, fmt.Errorf("write %s as a string", s.name)
		}
		return words, nil
	}
	var items []tftypes.Value
	err := value.As(&items)
	words := make([]string, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		err = items[i].As(&words[i])
	}
	if err != nil {
		return nil, fmt.Errorf("write %s as a list of strings", s.name)
	}
	return words, nil
}

// runOptions takes the words of each setting, by its name.
func runOptions(given map[string][]string) (options []kubelith.Option) {
	for _, setting := range runSettings {
		for _, word := range given[setting.name] {
			if setting.option != nil {
				options = append(options, setting.option(word))
			} else {
				options = append(options, kubelith.Setting(strings.ReplaceAll(setting.name, "_", "-"), word))
			}
		}
	}
	return options
}
