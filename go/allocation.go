package kubelith

import "encoding/json"

// AllocateOptions narrows [Cluster.Allocate]. The zero value asks for every claim that is not allocated yet.
type AllocateOptions struct {
	// Claims are each NAME or NAMESPACE/NAME, in the order of a pod's claims.
	Claims []string
	// MaxSteps is the search's budget, or 0 for the default. Past it, the outcome is "error".
	MaxSteps uint64
}

// Allocation is the answer of [Cluster.Allocate].
type Allocation struct {
	// Outcome is "allocated", "unallocatable" or "error".
	Outcome string `json:"outcome"`
	// Claims is by claim, and empty unless all are allocated.
	Claims map[string]ClaimAllocation `json:"allocation"`
	// Message says why they are not.
	Message string `json:"message,omitempty"`
	// Unmet is nil unless the search ended at a request that no devices meet.
	Unmet *UnmetRequest `json:"unmet,omitempty"`
	// Notes name what was passed over or assumed.
	Notes []string `json:"notes"`
	Steps uint64   `json:"steps"`
}

// ClaimAllocation is, as JSON, what the scheduler would write to a claim's status.allocation.
type ClaimAllocation struct {
	Devices struct {
		Results []AllocatedDevice `json:"results,omitempty"`
		Config  []json.RawMessage `json:"config,omitempty"`
	} `json:"devices"`
	// NodeSelector is nil if every node reaches the devices.
	NodeSelector json.RawMessage `json:"nodeSelector,omitempty"`
}

// AllocatedDevice is a DeviceRequestAllocationResult of resource.k8s.io/v1.
type AllocatedDevice struct {
	Request                  string            `json:"request"`
	Driver                   string            `json:"driver"`
	Pool                     string            `json:"pool"`
	Device                   string            `json:"device"`
	AdminAccess              bool              `json:"adminAccess,omitempty"`
	Tolerations              []json.RawMessage `json:"tolerations,omitempty"`
	BindingConditions        []string          `json:"bindingConditions,omitempty"`
	BindingFailureConditions []string          `json:"bindingFailureConditions,omitempty"`
	ShareID                  string            `json:"shareID,omitempty"`
	ConsumedCapacity         map[string]string `json:"consumedCapacity,omitempty"`
	SkipNodeOperations       json.RawMessage   `json:"skipNodeOperations,omitempty"`
}

// UnmetRequest is the furthest request that the search came to.
type UnmetRequest struct {
	Claim   string `json:"claim"`
	Request string `json:"request"`
	// Devices counts those that the node can use.
	Devices int `json:"devices"`
	// Alternatives has the request itself, or each of its firstAvailable.
	Alternatives []UnmetAlternative `json:"alternatives"`
	// RejectedSets has the CEL constraints that turned down sets of devices.
	RejectedSets []Obstacle `json:"rejectedSets"`
}

// UnmetAlternative says how many devices a request wanted and found, and what ruled out the rest.
type UnmetAlternative struct {
	Request  string     `json:"request"`
	Wanted   int64      `json:"wanted"`
	Found    int64      `json:"found"`
	RuledOut []Obstacle `json:"ruledOut"`
}

// Obstacle is one thing that ruled out some devices, or some sets of them.
type Obstacle struct {
	// Reason is a stable word, such as "selector", "in_use" or "constraint", and By is the same for people.
	Reason  string `json:"reason"`
	By      string `json:"by"`
	Devices int64  `json:"devices,omitempty"`
	Sets    int64  `json:"sets,omitempty"`
}

// Allocate says which devices of a node the scheduler would give to claims. The cluster itself does not change.
// It fails for a node or claim that the cluster does not have.
func (c *Cluster) Allocate(node string, options AllocateOptions) (Allocation, error) {
	return answerOf[Allocation](c.native.Allocate(node, options.Claims, options.MaxSteps))
}
