package kubelith

import (
	"fmt"

	"github.com/kubelith/kubelith/go/internal/native"
)

// PatchType is a patch's media type, so that a types.PatchType of apimachinery converts to it.
type PatchType string

// The types of patches. Only a built-in kind takes a strategic one.
const (
	JSONPatch           PatchType = "application/json-patch+json"
	MergePatch          PatchType = "application/merge-patch+json"
	StrategicMergePatch PatchType = "application/strategic-merge-patch+json"
)

func (t PatchType) native() (native.PatchType, error) {
	switch t {
	case JSONPatch:
		return native.JSONPatch, nil
	case MergePatch:
		return native.MergePatch, nil
	case StrategicMergePatch:
		return native.StrategicPatch, nil
	}
	return 0, fmt.Errorf("kubelith: %q is not a type of patch; for an apply, give a validator the option Method", t)
}

// ApplyPatch patches an object as the server does, and gives JSON that is neither defaulted nor judged.
// If either cannot be read, or the patch cannot be applied, the error is [Findings].
func ApplyPatch(object []byte, patchType PatchType, patch []byte) ([]byte, error) {
	sort, err := patchType.native()
	if err != nil {
		return nil, err
	}
	patched, err := native.ApplyPatch(object, sort, patch)
	return patched, verdictOf(native.Outcome{}, err)
}

// MakePatch gives the patch that turns from into to. Only a [JSONPatch] can set a member to null.
func MakePatch(from, to []byte, patchType PatchType) ([]byte, error) {
	sort, err := patchType.native()
	if err != nil {
		return nil, err
	}
	patch, err := native.MakePatch(from, to, sort)
	return patch, verdictOf(native.Outcome{}, err)
}
