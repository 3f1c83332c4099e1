package kubelith_test

import (
	"testing"

	kubelith "github.com/kubelith/kubelith/go"
)

func TestToYAML(t *testing.T) {
	text, err := kubelith.ToYAML([]byte(`{"a": ["no", "1.10", 1.5, "plain"]}`))
	if want := "a:\n- \"no\"\n- \"1.10\"\n- 1.5\n- plain\n"; err != nil || string(text) != want {
		t.Errorf("got %q, %v", text, err)
	}
	if _, err := kubelith.ToYAML([]byte(`{"a": [`)); err == nil {
		t.Error("broken JSON gave no error")
	}
}
