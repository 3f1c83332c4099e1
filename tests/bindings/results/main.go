// Results prints a line for each object of a run, in the form of `kubelith validate --output jsonl`.
//
//	results RELEASE FILE [SETTING=VALUE]...
package main

import (
	"encoding/json"
	"log"
	"os"
	"strings"

	kubelith "github.com/kubelith/kubelith/go"
)

func main() {
	options := []kubelith.Option{kubelith.Release(os.Args[1])}
	for _, setting := range os.Args[3:] {
		switch name, value, _ := strings.Cut(setting, "="); name {
		case "previous":
			options = append(options, kubelith.Previous(kubelith.File(value)))
		case "cluster":
			options = append(options, kubelith.ClusterState(kubelith.File(value)))
		default:
			options = append(options, kubelith.Setting(name, value))
		}
	}
	validator, err := kubelith.NewValidator(options...)
	if err != nil {
		log.Fatal(err)
	}
	results, err := validator.Run(kubelith.File(os.Args[2]))
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range results {
		if result.Type != kubelith.ObjectResult {
			continue
		}
		line := map[string]any{
			"kind": result.Object.Kind, "name": result.Object.Name, "operation": result.Operation,
			"errors": result.Errors, "warnings": result.Warnings, "pods": result.Pods,
		}
		if err := json.NewEncoder(os.Stdout).Encode(line); err != nil {
			log.Fatal(err)
		}
	}
}
