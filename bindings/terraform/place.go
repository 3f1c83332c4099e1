package main

import (
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/path"

	kubelith "github.com/kubelith/kubelith/go"
)

// place is a position in an object, under both of its names: Terraform's and that of Kubernetes.
type place struct {
	parent   *place // nil for the object itself
	step     path.PathStep
	jsonName string // of a field, or a key or an index
	field    *kubelith.Field
}

func (p *place) member(key string) *place {
	if field := fieldNamed(p.field, key); field != nil {
		return &place{p, path.PathStepAttributeName(key), field.Name, field}
	}
	if p.field.Type == "map" {
		return &place{p, path.PathStepElementKeyString(key), key, p.field.Items}
	}
	return &place{p, path.PathStepAttributeName(key), key, anyValue}
}

func (p *place) item(index int) *place {
	field := anyValue
	if p.field.Type == "list" {
		field = p.field.Items
	}
	return &place{p, path.PathStepElementKeyInt(index), strconv.Itoa(index), field}
}

// path gives such as spec.node_selector["zone"].
func (p *place) path() path.Path {
	switch step := p.step.(type) {
	case path.PathStepAttributeName:
		return p.parent.path().AtName(string(step))
	case path.PathStepElementKeyString:
		return p.parent.path().AtMapKey(string(step))
	case path.PathStepElementKeyInt:
		return p.parent.path().AtListIndex(int(step))
	}
	return path.Empty()
}

func (p *place) jsonNames() []string {
	if p.parent == nil {
		return nil
	}
	return append(p.parent.jsonNames(), p.jsonName)
}

// overlaps says whether one of the two is the other, or inside it.
func (p *place) overlaps(other *place) bool {
	a, b := p.jsonNames(), other.jsonNames()
	shared := min(len(a), len(b))
	return slices.Equal(a[:shared], b[:shared])
}

// towards follows a finding's path from here on, into fields that are not set and so have no line.
func (p *place) towards(steps []kubelith.Step) *place {
	here := p.jsonNames()
	if len(steps) < len(here) || !slices.EqualFunc(here, steps[:len(here)], isStep) {
		return p
	}
	for _, step := range steps[len(here):] {
		index := slices.IndexFunc(p.field.Fields, func(field kubelith.Field) bool { return field.Name == step.Key })
		if index < 0 {
			break
		}
		p = p.member(p.field.Fields[index].SnakeName)
	}
	return p
}

func isStep(jsonName string, step kubelith.Step) bool {
	if step.Index >= 0 {
		return jsonName == strconv.Itoa(step.Index)
	}
	return jsonName == step.Key
}
