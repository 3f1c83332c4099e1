package native

// #include "calls.h"
import "C"

import "unsafe"

// Cluster owns a kl_cluster.
type Cluster struct {
	owner[*C.kl_cluster]
	flags C.unsigned
}

// NewCluster gives one that holds only the cluster of base, which may be nil.
func (v *Validator) NewCluster(base *Run) (*Cluster, error) {
	var handle *C.kl_cluster
	if err := v.withRun(base, Additions{}, func(run *C.kl_run) error {
		return try(func(failure **C.kl_error) C.kl_status { return C.kl_cluster_new_for_run(run, &handle, failure) })
	}); err != nil {
		return nil, err
	}
	c := &Cluster{flags: v.flags}
	c.own(handle, func(handle *C.kl_cluster) { C.kl_cluster_free(handle) })
	return c, nil
}

// Add adds the valid objects of a stream, and gives the errors of the rest.
func (c *Cluster) Add(stream []byte) (Outcome, error) {
	return c.change(func(handle *C.kl_cluster) (all Outcome, _ error) {
		var reader *C.kl_reader
		data, size := lend(stream)
		if err := try(func(failure **C.kl_error) C.kl_status {
			return C.kl_reader_new(data, size, c.flags|C.KL_READ_TO_JUDGE, nil, &reader, failure)
		}); err != nil {
			return all, err
		}
		defer C.kl_reader_free(reader)
		for {
			added := C.add_next(handle, reader)
			found, err := take(added)
			if unreadable, ok := err.(*ReadError); ok {
				found.Errors = []Finding{Finding(*unreadable)}
			} else if err != nil || added.at_end != 0 {
				return all, err
			}
			all.Errors = append(all.Errors, found.Errors...)
		}
	})
}

func (c *Cluster) answer(call func(*C.kl_cluster, **C.kl_document, **C.kl_error) C.kl_status) (Outcome, error) {
	return c.use(func(handle *C.kl_cluster) (Outcome, error) { return answerOf(handle, call) })
}

// Place is kl_cluster_place.
func (c *Cluster) Place() (Outcome, error) {
	return c.answer(func(handle *C.kl_cluster, answer **C.kl_document, failure **C.kl_error) C.kl_status {
		return C.kl_cluster_place(handle, answer, failure)
	})
}

// PlaceEach gives the answer of a kl_placer for each pod, until receive gives false.
func (c *Cluster) PlaceEach(withRows bool, receive func(Outcome) bool) error {
	var placer *C.kl_placer
	if _, err := c.use(func(handle *C.kl_cluster) (Outcome, error) {
		return Outcome{}, try(func(failure **C.kl_error) C.kl_status { return C.kl_placer_new(handle, &placer, failure) })
	}); err != nil {
		return err
	}
	defer C.kl_placer_free(placer)
	var rows C.int
	if withRows {
		rows = 1
	}
	for pod := range C.kl_placer_pod_count(placer) {
		outcome, err := answerOf(placer, func(placer *C.kl_placer, answer **C.kl_document, failure **C.kl_error) C.kl_status {
			return C.kl_placer_answer(placer, pod, rows, answer, failure)
		})
		if err != nil || !receive(outcome) {
			return err
		}
	}
	return nil
}

// Drain is kl_cluster_drain.
func (c *Cluster) Drain(node string) (Outcome, error) {
	name, err := terminated(node)
	if err != nil {
		return Outcome{}, err
	}
	return c.answer(func(handle *C.kl_cluster, answer **C.kl_document, failure **C.kl_error) C.kl_status {
		return C.kl_cluster_drain(handle, name, answer, failure)
	})
}

// Allocate is kl_cluster_allocate.
func (c *Cluster) Allocate(node string, claims []string, maxSteps uint64) (Outcome, error) {
	// The names are in C memory, because an array that is passed to C may hold no pointer to Go's.
	names := make([]*C.char, 0, 1+len(claims))
	for _, text := range append([]string{node}, claims...) {
		if err := refuseNUL(text); err != nil {
			return Outcome{}, err
		}
		name := C.CString(text)
		defer C.free(unsafe.Pointer(name))
		names = append(names, name)
	}
	return c.answer(func(handle *C.kl_cluster, answer **C.kl_document, failure **C.kl_error) C.kl_status {
		return C.kl_cluster_allocate(handle, names[0], unsafe.SliceData(names[1:]), C.size_t(len(claims)),
			C.uint64_t(maxSteps), answer, failure)
	})
}
