package k8s

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	kubelith "github.com/kubelith/kubelith/go"
	"github.com/kubelith/kubelith/go/internal/native"
)

// The predicates of apierrors look for a status with errors.As, and the package that defines Findings cannot name one.
func init() {
	native.ConvertFindings = func(findings error, target any) bool {
		switch target := target.(type) {
		case *apierrors.APIStatus:
			*target = StatusError(findings)
		case **apierrors.StatusError:
			*target = StatusError(findings)
		default:
			return false
		}
		return true
	}
}

// StatusError gives the error that a client would get for the [kubelith.Findings] in err, or nil if it holds none.
// Like the server's, it is about the first object that is refused, and the first stage that refuses it.
//
// Findings convert by themselves under errors.As, so apierrors.IsInvalid(err) and its like need no such call.
func StatusError(err error) *apierrors.StatusError {
	var findings kubelith.Findings
	if one := (kubelith.Finding{}); !errors.As(err, &findings) && errors.As(err, &one) {
		findings = kubelith.Findings{one}
	}
	if len(findings) == 0 {
		return nil
	}
	first := findings[0]
	kind := schema.FromAPIVersionAndKind(first.Object.APIVersion, first.Object.Kind).GroupKind()
	details := &metav1.StatusDetails{Group: kind.Group, Kind: kind.Kind, Name: first.Object.Name}
	var messages []string
	for _, finding := range findings {
		if finding.Object == first.Object && finding.Stage == first.Stage {
			cause := metav1.StatusCause{Type: metav1.CauseType(finding.Reason), Message: finding.Message, Field: finding.Field}
			details.Causes = append(details.Causes, cause)
			messages = append(messages, finding.Error())
		}
	}
	code, reason, verdict := refusalAt(first.Stage)
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: code, Reason: reason, Details: details,
		Message: fmt.Sprintf("%s %q %s: %s", kind, first.Object.Name, verdict, strings.Join(messages, "; ")),
	}}
}

func refusalAt(stage string) (code int32, reason metav1.StatusReason, verdict string) {
	switch stage {
	case "reading", "kubectl", "decoding", "merge":
		return http.StatusBadRequest, metav1.StatusReasonBadRequest, "is malformed"
	case "conflict":
		return http.StatusConflict, metav1.StatusReasonConflict, "has conflicts"
	case "validation", "allocation", "ValidatingAdmissionPolicy", "MutatingAdmissionPolicy":
		return http.StatusUnprocessableEntity, metav1.StatusReasonInvalid, "is invalid"
	}
	return http.StatusForbidden, metav1.StatusReasonForbidden, "is forbidden" // by RBAC, or another admission plugin
}
