package kubelith

import "github.com/kubelith/kubelith/go/internal/native"

// Native lets a test see the answers before they are decoded.
func (c *Cluster) Native() *native.Cluster { return c.native }
