package world

import (
	"encoding/json"
	"maps"
)

// Values are settings under the vendor's names, each as JSON.
type Values map[string]json.RawMessage

// An Autoscaler is a cluster's autoscaler: TKE's options, or CCE's add-on.
type Autoscaler struct {
	// Options are TKE's ClusterAsGroupOption or the add-on's values.custom.
	Options Values
	// The rest is the add-on's alone.
	Version, Status string
	Basic, Flavor   Values
}

// Copy returns an autoscaler that shares no map with a.
func (a Autoscaler) Copy() Autoscaler {
	a.Options, a.Basic, a.Flavor = maps.Clone(a.Options), maps.Clone(a.Basic), maps.Clone(a.Flavor)
	return a
}

// ValuesOf reads one of the simulator's own JSON objects.
func ValuesOf(object string) Values {
	var values Values
	Overlay(&values, json.RawMessage(object))
	return values
}

// With returns the values with others laid over them.
func (v Values) With(over Values) Values {
	all := Values{}
	maps.Copy(all, v)
	maps.Copy(all, over)
	return all
}

// Deploy holds a cluster's add-on in a passing status for one boot time.
// It ends in the failed status if the cluster's boots fail.
func (w *World) Deploy(c *Cluster, passing, failed string) {
	a, end := c.Autoscaler, "running"
	if c.FailBoots {
		end = failed
	}
	a.Status = passing
	w.at(w.in(w.BootTime), func() { a.Status = end })
}
