// Bench reads a pod list, and then its first pod, in each of the ways that Go can, and compares their times.
// CPU time includes the garbage collector's, on whichever thread. Elapsed time means something only on an idle machine.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"

	views "github.com/kubelith/kubelith/go/api/core/v1"
	"github.com/kubelith/kubelith/go/k8s"
)

type contender struct {
	name string
	read func()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// race gives each contender turns of several calls, and prints its best turn beside that of the first.
func race(title string, calls int, contenders []contender) {
	const turns = 7
	cpu, elapsed := make([][]time.Duration, len(contenders)), make([][]time.Duration, len(contenders))
	for range turns {
		for i, contender := range contenders {
			runtime.GC()
			start, startCPU := time.Now(), cpuTime()
			for range calls {
				contender.read()
			}
			cpu[i], elapsed[i] = append(cpu[i], cpuTime()-startCPU), append(elapsed[i], time.Since(start))
		}
	}
	figures := func(times [][]time.Duration, i int) string {
		best := slices.Min(times[i]).Seconds()
		return fmt.Sprintf("%10.1f µs %5.1fx", best*1e6/float64(calls), slices.Min(times[0]).Seconds()/best)
	}
	fmt.Printf("%-30s %20s %20s\n", title, "CPU", "elapsed")
	for i, contender := range contenders {
		fmt.Printf("  %-28s %s %s\n", contender.name, figures(cpu, i), figures(elapsed, i))
	}
}

type message[T any] interface {
	*T
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

func structReaders[T any, M message[T]](data []byte) []contender {
	object := M(new(T))
	check(json.Unmarshal(data, object))
	protobuf := must(object.Marshal())
	return []contender{
		{"encoding/json", func() { check(json.Unmarshal(data, new(T))) }},
		{"protobuf", func() { check(M(new(T)).Unmarshal(protobuf)) }},
		{"k8s.Unmarshal", func() { check(k8s.Unmarshal(data, new(T))) }},
	}
}

var bytesSeen int

func readFiveFields(pod views.Pod) {
	bytesSeen += len(pod.Name()) + len(pod.Namespace()) + len(pod.Spec().NodeName()) + len(pod.Status().Phase())
	for _, container := range pod.Spec().Containers().All() {
		bytesSeen += len(container.Image())
	}
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: bench POD_LIST.json")
	}
	list := must(os.ReadFile(os.Args[1]))
	race(fmt.Sprintf("a list of %d bytes", len(list)), 2, append(structReaders[corev1.PodList](list),
		contender{"views, five fields of each", func() {
			for _, pod := range must(views.ParsePodList(list)).Items().All() {
				readFiveFields(pod)
			}
		}}))

	var items struct{ Items []json.RawMessage }
	check(json.Unmarshal(list, &items))
	small := []byte(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"web","labels":{"app":"web"}},` +
		`"spec":{"containers":[{"name":"web","image":"web:2.4","ports":[{"containerPort":80}]}]}}`)
	for _, pod := range [][]byte{items.Items[0], small} {
		race(fmt.Sprintf("a pod of %d bytes", len(pod)), 2<<20/len(pod), append(structReaders[corev1.Pod](pod),
			contender{"views, five fields", func() { readFiveFields(must(views.ParsePod(pod))) }}))
	}
}
