package integration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubelith/kubelith/go/api"
)

// Each field of a struct has a method of its name in the view, which gives its value.
func TestViewsMirrorStructs(t *testing.T) {
	eachObject(t, func(text []byte, want runtime.Object) {
		kind := want.GetObjectKind().GroupVersionKind()
		parse := reflect.ValueOf(parsers[kind.GroupVersion().String()+" "+kind.Kind])
		results := parse.Call([]reflect.Value{reflect.ValueOf(text)})
		err, _ := results[1].Interface().(error)
		if err == nil {
			err = mirrors(results[:1], reflect.ValueOf(want).Elem())
		}
		if err != nil {
			t.Errorf("%s%v in %.500s", kind.Kind, err, text)
		}
	})
}

func call(view reflect.Value, method string, arguments ...reflect.Value) []reflect.Value {
	return view.MethodByName(method).Call(arguments)
}

func same(got, want any) error {
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf(" is %v, want %v", got, want)
	}
	return nil
}

// mirrors takes what an accessor gave: a value and, for a pointer to a scalar, whether it is set.
func mirrors(results []reflect.Value, want reflect.Value) error {
	view := results[0]
	if want.Kind() == reflect.Pointer {
		isSet := !view.IsZero()
		if len(results) == 2 {
			isSet = results[1].Bool()
		} else if view.MethodByName("IsSet").IsValid() {
			isSet = call(view, "IsSet")[0].Bool()
		}
		if want.IsNil() {
			return same(isSet, false)
		} else if want = want.Elem(); !isSet && !want.IsZero() {
			return same("unset", want.Interface())
		}
	}
	switch got := view.Interface().(type) {
	case time.Time:
		return same(got, want.FieldByName("Time").Interface().(time.Time).UTC())
	case api.Quantity:
		if !resource.MustParse(cmp.Or(strings.TrimSpace(string(got)), "0")).Equal(want.Interface().(resource.Quantity)) {
			return same(got, want.Interface())
		}
		return nil
	case api.IntOrString:
		wanted := want.Interface().(intstr.IntOrString)
		if _, isInt := got.Int(); got.IsSet() {
			return same([]any{isInt, got.String()}, []any{wanted.Type == intstr.Int, wanted.String()})
		}
		return same(intstr.IntOrString{}, wanted)
	case json.RawMessage:
		return same(string(got), string(want.FieldByName("Raw").Bytes()))
	case []byte:
		return same(string(got), string(want.Bytes()))
	}
	switch want.Kind() {
	case reflect.Struct:
		return mirrorsFields(view, want)
	case reflect.Slice, reflect.Map:
		return mirrorsMembers(view, want)
	default:
		return same(view.Convert(want.Type()).Interface(), want.Interface())
	}
}

func mirrorsFields(view, want reflect.Value) error {
	for i := range want.NumField() {
		field := want.Type().Field(i)
		var err error
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" && field.Type.Kind() == reflect.Struct {
			err = mirrorsFields(view, want.Field(i))
		} else if !view.MethodByName(field.Name).IsValid() {
			err = fmt.Errorf(" is not in %v", view.Type())
		} else {
			err = mirrors(call(view, field.Name), want.Field(i))
		}
		if err != nil {
			return fmt.Errorf(".%s%w", field.Name, err)
		}
	}
	return nil
}

func mirrorsMembers(view, want reflect.Value) error {
	if err := same(call(view, "Len")[0].Interface(), want.Len()); err != nil {
		return fmt.Errorf(".Len()%w", err)
	}
	for key, member := range want.Seq2() {
		get := view.MethodByName("At")
		if want.Kind() == reflect.Map {
			get = view.MethodByName("Get")
		}
		if err := mirrors(get.Call([]reflect.Value{key.Convert(get.Type().In(0))})[:1], member); err != nil {
			return fmt.Errorf("[%v]%w", key, err)
		}
	}
	return nil
}
