package decode

import (
	"encoding"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubelith/kubelith/go/internal/native"
)

// A plan says how to fill a Go type. Plans come from reflection, so they fit any version of k8s.io/api, and the
// types of custom resources too.
type plan struct {
	goType      reflect.Type
	size        uintptr
	index       int // in the layout
	shape       native.Shape
	pointer     bool // to element, whose shape it has
	unmarshaler bool // a plan of any shape that is not one is left to apimachinery's decoder
	element     *plan
	fields      []field
	slots       []slot // what filling needs of each field, close together
}

type slot struct {
	plan     *plan
	offset   uintptr
	isString bool
}

type field struct {
	name   string
	offset uintptr
	goType reflect.Type
}

// A program is the plans that one type needs.
type program struct {
	plans  []*plan // the root is the first
	byType map[reflect.Type]*plan
	layout *native.Layout // nil if all is left to apimachinery's decoder
	// It is set if a value may reach a caller's UnmarshalJSON or UnmarshalText, which may count on one goroutine.
	callsForeignCode bool
}

var programs sync.Map // by reflect.Type

func programFor(t reflect.Type) *program {
	if known, ok := programs.Load(t); ok {
		return known.(*program)
	}
	p := &program{byType: map[reflect.Type]*plan{}}
	if root := p.planFor(t); root.shape != native.AnyShape {
		p.layout = native.NewLayout(p.describe())
	}
	known, _ := programs.LoadOrStore(t, p)
	return known.(*program)
}

func (p *program) describe() []native.LayoutType {
	types := make([]native.LayoutType, len(p.plans))
	for i, plan := range p.plans {
		if plan.pointer {
			plan = plan.element
		}
		types[i].Shape = plan.shape
		if plan.element != nil {
			types[i].Element = plan.element.index
		}
		for j, field := range plan.fields {
			types[i].Fields = append(types[i].Fields, native.LayoutField{Name: field.name, Type: plan.slots[j].plan.index})
		}
	}
	return types
}

func implements[Interface any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[Interface]())
}

func (p *program) planFor(t reflect.Type) *plan {
	if known := p.byType[t]; known != nil {
		return known
	}
	made := &plan{goType: t, size: t.Size(), index: len(p.plans), shape: native.AnyShape}
	p.plans, p.byType[t] = append(p.plans, made), made
	switch {
	case t == reflect.TypeFor[metav1.Time]():
		made.shape = native.TimeShape
	case t == reflect.TypeFor[intstr.IntOrString]():
		made.shape = native.IntOrStringShape
	case implements[json.Unmarshaler](t):
		made.unmarshaler = true
	case implements[encoding.TextUnmarshaler](t) || t == reflect.TypeFor[json.Number]():
	default:
		p.planByKind(made, t)
	}
	if made.shape == native.AnyShape && !made.pointer && !isOfKubernetes(t) {
		p.callsForeignCode = true
	}
	return made
}

func isOfKubernetes(t reflect.Type) bool { return strings.HasPrefix(t.PkgPath(), "k8s.io/") }

func (p *program) planByKind(made *plan, t reflect.Type) {
	switch t.Kind() {
	case reflect.String:
		made.shape = native.StringShape
	case reflect.Bool:
		made.shape = native.BoolShape
	case reflect.Int, reflect.Int32, reflect.Int64:
		made.shape = native.Int64Shape
		if t.Bits() == 32 {
			made.shape = native.Int32Shape
		}
	case reflect.Float64:
		made.shape = native.DoubleShape
	case reflect.Pointer:
		if t.Elem().Kind() != reflect.Pointer {
			made.pointer, made.element = true, p.planFor(t.Elem())
		}
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			made.shape = native.BytesShape
		} else {
			made.shape, made.element = native.ListShape, p.planFor(t.Elem())
		}
	case reflect.Map:
		if key := t.Key(); key.Kind() == reflect.String && !implements[encoding.TextUnmarshaler](key) &&
			t.Elem().Kind() != reflect.Interface {
			made.shape, made.element = native.MapShape, p.planFor(t.Elem())
		}
	case reflect.Struct:
		if fields, ok := appendFields(nil, t, 0); ok {
			made.shape, made.fields = native.RecordShape, fields
			for i := range fields {
				inner := p.planFor(fields[i].goType)
				made.slots = append(made.slots, slot{inner, fields[i].offset, inner.shape == native.StringShape})
			}
		}
	}
}

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w$./-]*$`) })

// appendFields flattens embedded structs. It gives false for what Kubernetes' types do not use: embedded pointers,
// the option "string", names with odd characters, and names that hide others.
func appendFields(fields []field, t reflect.Type, offset uintptr) (_ []field, ok bool) {
	for i := range t.NumField() {
		f := t.Field(i)
		tag := f.Tag.Get("json")
		if tag == "-" || (!f.IsExported() && !f.Anonymous) {
			continue
		}
		name, options, _ := strings.Cut(tag, ",")
		if f.Anonymous && name == "" && f.Type.Kind() == reflect.Struct {
			if fields, ok = appendFields(fields, f.Type, offset+f.Offset); !ok {
				return nil, false
			}
			continue
		}
		if f.Anonymous && (name == "" || !f.IsExported()) || !plainName().MatchString(name) ||
			slices.Contains(strings.Split(options, ","), "string") {
			return nil, false
		}
		if name == "" {
			name = f.Name
		}
		if slices.ContainsFunc(fields, func(other field) bool { return other.name == name }) {
			return nil, false
		}
		fields = append(fields, field{name: name, offset: offset + f.Offset, goType: f.Type})
	}
	return fields, true
}
