//go:build ignore

// Reads each line into the struct of its kind, which must have a place for every field, and writes that again.
// test_generate.py supplies the package, and the constructors by apiVersion and kind.
package main

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	for input := json.NewDecoder(os.Stdin); input.More(); {
		var text json.RawMessage
		must(input.Decode(&text))
		var names struct{ APIVersion, Kind string }
		must(json.Unmarshal(text, &names))
		object := constructors[names.APIVersion+" "+names.Kind]()
		strict := json.NewDecoder(bytes.NewReader(text))
		strict.DisallowUnknownFields()
		must(strict.Decode(object))
		must(json.NewEncoder(os.Stdout).Encode(object))
	}
}
