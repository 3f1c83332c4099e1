package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	kubelith "github.com/kubelith/kubelith/go"
)

const (
	releaseSetting = "kubernetes_version"
	gatesSetting   = "feature_gates"
)

// settings choose a validator. The zero value stands for the newest release as it comes.
type settings struct {
	release string
	gates   map[string]bool
	run     map[string][]string // by the name of a runSetting
	// A built-in kind has no use for the CRDs, which take time to load.
	withoutCRDs bool
}

// readSettings takes the provider's block, or an object with the same attributes.
func readSettings(object tftypes.Value) (settings, error) {
	read := settings{run: map[string][]string{}}
	given, ok := membersOf(object)
	if !ok {
		return read, fmt.Errorf(`write the settings as an object, such as { %s = "1.34" }`, releaseSetting)
	}
	for name, value := range given {
		switch name {
		case releaseSetting:
			// As a number, 1.40 would be 1.4.
			if value.As(&read.release) != nil {
				return read, fmt.Errorf(`write %s as a string, such as "1.34"`, name)
			}
		case gatesSetting:
			gates, ok := membersOf(value)
			if !ok {
				return read, fmt.Errorf("write %s as a map, such as { DRAAdminAccess = true }", name)
			}
			read.gates = map[string]bool{}
			for gate, state := range gates {
				var enabled bool
				if state.As(&enabled) != nil {
					return read, fmt.Errorf("set the feature gate %q to true or false", gate)
				}
				if !state.IsNull() {
					read.gates[gate] = enabled
				}
			}
		default:
			index := slices.IndexFunc(runSettings, func(setting runSetting) bool { return setting.name == name })
			if index < 0 {
				return read, fmt.Errorf("there is no setting %q; there are %s", name, strings.Join(settingNames(), ", "))
			}
			words, err := runSettings[index].words(value)
			if err != nil {
				return read, err
			} else if len(words) != 0 {
				read.run[name] = words
			}
		}
	}
	return read, nil
}

func settingNames() []string {
	names := []string{releaseSetting, gatesSetting}
	for _, setting := range runSettings {
		names = append(names, setting.name)
	}
	return names
}

// validators builds a validator with the user's CRDs for each choice of settings, once.
type validators struct {
	schemaPaths []string
	mutex       sync.Mutex
	built       map[string]*kubelith.Validator
}

func newValidators(schemaPaths []string) *validators {
	return &validators{schemaPaths: schemaPaths, built: map[string]*kubelith.Validator{}}
}

func (v *validators) forSettings(object tftypes.Value) (*kubelith.Validator, error) {
	chosen, err := readSettings(object)
	if err != nil {
		return nil, err
	}
	return v.get(chosen)
}

func (v *validators) get(chosen settings) (*kubelith.Validator, error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	key := fmt.Sprintf("%q %v %q %t", chosen.release, chosen.gates, chosen.run, chosen.withoutCRDs)
	if validator, ok := v.built[key]; ok {
		return validator, nil
	}
	options := runOptions(chosen.run)
	if chosen.release != "" {
		options = append(options, kubelith.Release(chosen.release))
	}
	for name, enabled := range chosen.gates {
		options = append(options, kubelith.FeatureGate(name, enabled))
	}
	for _, path := range v.schemaPaths {
		// `KUBELITH_SCHEMAS=$KUBELITH_SCHEMAS:crds` leaves an empty one.
		if path != "" && !chosen.withoutCRDs {
			options = append(options, kubelith.SchemaPath(path))
		}
	}
	validator, err := kubelith.NewValidator(options...)
	if err == nil {
		v.built[key] = validator
	}
	return validator, err
}
