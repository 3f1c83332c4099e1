// Asks Kubernetes' own Pod Security library. Each line of input is a pod whose namespace is LEVEL-MINOR or
// LEVEL-latest; each line of output is the list of the checks that it fails.
package main

import (
	"encoding/json"
	"log"
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
)

func main() {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		log.Fatal(err)
	}
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for in.More() {
		var pod corev1.Pod
		if err := in.Decode(&pod); err != nil {
			log.Fatal(err)
		}
		level, minor, _ := strings.Cut(pod.Namespace, "-")
		standard := api.LevelVersion{Level: api.Level(level), Version: api.LatestVersion()}
		if minor != "latest" {
			if standard.Version, err = api.ParseVersion("v1." + minor); err != nil {
				log.Fatal(err)
			}
		}
		failed := []string{}
		for _, result := range evaluator.EvaluatePod(standard, &pod.ObjectMeta, &pod.Spec) {
			if !result.Allowed {
				failed = append(failed, result.ForbiddenReason)
			}
		}
		if err := out.Encode(failed); err != nil {
			log.Fatal(err)
		}
	}
}
