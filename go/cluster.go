package kubelith

import (
	"encoding/json"
	"iter"

	"github.com/kubelith/kubelith/go/internal/native"
)

// Cluster holds objects, and says what a cluster that held them would decide. Goroutines may share it.
// In its answers, a namespaced object is named "NAMESPACE/NAME".
type Cluster struct {
	native *native.Cluster
}

// NewCluster gives a cluster with the validator's release, feature gates, CRDs, admission and [ClusterState].
// It may outlive the validator.
func (v *Validator) NewCluster() (*Cluster, error) {
	cluster, err := v.native.NewCluster(v.run)
	if err != nil {
		return nil, err
	}
	return &Cluster{cluster}, nil
}

// Close waits for the calls under way and frees the cluster, which the garbage collector would do later.
// It never fails.
func (c *Cluster) Close() error {
	c.native.Close()
	return nil
}

// Add judges each object of a JSON or YAML stream, adds those that are valid, and gives the [Findings] of the rest.
func (c *Cluster) Add(manifest []byte) error { return verdictOf(c.native.Add(manifest)) }

// Placement is the answer of [Cluster.Place].
type Placement struct {
	// Fits has an entry for each pod or workload and each node.
	Fits []Fit `json:"placements"`
	// NotChecked names the scheduler's checks that are not made.
	NotChecked []string `json:"notChecked"`
}

// Fit says whether the scheduler may put a pod on a node.
type Fit struct {
	Pod         string `json:"pod"`
	Kind        string `json:"kind"`
	Node        string `json:"node"`
	Schedulable bool   `json:"schedulable"`
	// Reason is the first check that failed: "unschedulable", "node_name", "taint", "affinity", "host_port",
	// "resources" or "admission".
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Eviction is nil if a pod that ran there could stay.
	Eviction *TaintEviction `json:"eviction,omitempty"`
}

// TaintEviction says which NoExecute taint evicts a pod, and when.
type TaintEviction struct {
	Taint        string `json:"taint"`
	AfterSeconds int64  `json:"afterSeconds"`
}

// Place checks cordons, nodeName, taints, nodeSelector, required node affinity, host ports and resources for each pod
// or workload and node.
func (c *Cluster) Place() (Placement, error) { return answerOf[Placement](c.native.Place()) }

// PodPlacement sums up where one pod or workload fits.
type PodPlacement struct {
	Pod  string `json:"pod"`
	Kind string `json:"kind"`
	// Of the Nodes, it fits as many as Fitting.
	Nodes   int `json:"nodes"`
	Fitting int `json:"fits"`
	// Causes say why not the others, the commonest first.
	Causes []Cause `json:"causes"`
	// Placement has its Fits only if they were asked for.
	Placement
}

// Cause is what keeps a pod off some Nodes. The Message is that of the first such Node.
type Cause struct {
	Reason string `json:"reason"`
	// Subject is a resource, or the key of a taint.
	Subject string `json:"subject,omitempty"`
	Nodes   int    `json:"nodes"`
	Node    string `json:"node"`
	Message string `json:"message"`
}

// PlaceEach is [Cluster.Place] for one pod at a time, so that memory does not grow with pods times nodes.
// An error is the last thing that it gives.
func (c *Cluster) PlaceEach(withFits bool) iter.Seq2[PodPlacement, error] {
	return func(yield func(PodPlacement, error) bool) {
		if err := c.native.PlaceEach(withFits, func(outcome native.Outcome) bool {
			pod, err := answerOf[PodPlacement](outcome, nil)
			return yield(pod, err) && err == nil
		}); err != nil {
			yield(PodPlacement{}, err)
		}
	}
}

// Drain is the answer of [Cluster.Drain].
type Drain struct {
	// Status is by PodDisruptionBudget.
	Status map[string]BudgetStatus `json:"status"`
	// Evict is by pod, each tried alone: "allowed", "blocked" or "several_budgets".
	Evict map[string]string `json:"evict"`
	// Drained has the pods that go, in order.
	Drained []string `json:"drain"`
	// BlockedBy has the budgets of each pod that stays.
	BlockedBy map[string][]string `json:"blockedBy"`
	// NeverAllows says why, for each budget that would allow no disruption even with every replica healthy.
	NeverAllows map[string]string `json:"neverAllows"`
}

// BudgetStatus is what the disruption controller would write.
type BudgetStatus struct {
	ExpectedPods       int64 `json:"expectedPods"`
	CurrentHealthy     int64 `json:"currentHealthy"`
	DesiredHealthy     int64 `json:"desiredHealthy"`
	DisruptionsAllowed int64 `json:"disruptionsAllowed"`
	// Reason is "SufficientPods", "InsufficientPods" or "SyncFailed".
	Reason string `json:"reason"`
}

// Drain evicts the pods of a node or, if node is empty, all pods, in the order in which they were added.
// The cluster itself does not change.
func (c *Cluster) Drain(node string) (Drain, error) { return answerOf[Drain](c.native.Drain(node)) }

func answerOf[T any](outcome native.Outcome, err error) (answer T, _ error) {
	if err == nil {
		err = json.Unmarshal(outcome.JSON, &answer)
	}
	return answer, err
}
