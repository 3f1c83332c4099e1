// Validate prints a line of JSON for each file, with findings in the form of `kubelith validate --output jsonl`.
//
//	validate [-kubernetes-version 1.34] [-schema PATH]... [-feature-gates A=true,B=false] [-server] [-previous FILE] FILE...
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"

	kubelith "github.com/kubelith/kubelith/go"
)

type result struct {
	File     string            `json:"file"`
	Valid    bool              `json:"valid"`
	Errors   kubelith.Findings `json:"errors"`
	Warnings kubelith.Findings `json:"warnings"`
}

func main() {
	var options []kubelith.Option
	var previous []byte
	flag.Func("kubernetes-version", "the `release` to judge as", func(release string) error {
		options = append(options, kubelith.Release(release))
		return nil
	})
	flag.Func("schema", "a `path` with CRDs", func(path string) error {
		options = append(options, kubelith.SchemaPath(path))
		return nil
	})
	flag.Func("feature-gates", "`gates` such as A=true,B=false", func(gates string) error {
		for gate := range strings.SplitSeq(gates, ",") {
			name, value, _ := strings.Cut(gate, "=")
			enabled, err := strconv.ParseBool(value)
			if err != nil {
				return err
			}
			options = append(options, kubelith.FeatureGate(name, enabled))
		}
		return nil
	})
	flag.Func("previous", "a `file` with the objects that are updated", func(path string) (err error) {
		previous, err = os.ReadFile(path)
		return err
	})
	server := flag.Bool("server", false, "read each file as a request body")
	flag.Parse()
	if *server {
		options = append(options, kubelith.ServerMode())
	}

	valid, err := validate(options, flag.Args(), previous)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	if !valid {
		os.Exit(1)
	}
}

func validate(options []kubelith.Option, files []string, previous []byte) (valid bool, err error) {
	validator, err := kubelith.NewValidator(options...)
	if err != nil {
		return false, err
	}
	defer validator.Close()

	valid = true
	output := json.NewEncoder(os.Stdout)
	for _, file := range files {
		manifest, err := os.ReadFile(file)
		if err != nil {
			return false, err
		}
		report, err := validator.Check(manifest, previous)
		if err != nil {
			return false, err
		}
		valid = valid && report.Valid()
		none := kubelith.Findings{} // written as [], where nil would be null
		line := result{file, report.Valid(), append(none, report.Errors...), append(none, report.Warnings...)}
		if err := output.Encode(line); err != nil {
			return false, err
		}
	}
	return valid, nil
}
