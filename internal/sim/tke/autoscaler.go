package tke

import (
	"maps"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// clusterAsGroupOption leaves out what a request does. Any member may read back as null.
type clusterAsGroupOption struct {
	Expander                      *string `json:",omitempty"`
	IgnoreDaemonSetsUtilization   *bool   `json:",omitempty"`
	IsScaleDownEnabled            *bool   `json:",omitempty"`
	MaxEmptyBulkDelete            *int    `json:",omitempty"`
	MaxTotalUnreadyPercentage     *int    `json:",omitempty"`
	OkTotalUnreadyCount           *int    `json:",omitempty"`
	ScaleDownDelay                *int    `json:",omitempty"`
	ScaleDownUnneededTime         *int    `json:",omitempty"`
	ScaleDownUnreadyTime          *int    `json:",omitempty"`
	ScaleDownUtilizationThreshold *int    `json:",omitempty"`
	SkipNodesWithLocalStorage     *bool   `json:",omitempty"`
	SkipNodesWithSystemPods       *bool   `json:",omitempty"`
	UnregisteredNodeRemovalTime   *int    `json:",omitempty"`
}

type describeClusterAsGroupOptionRequest struct {
	ClusterID string `json:"ClusterId" required:"true"`
}

type describeClusterAsGroupOptionResponse struct {
	ClusterAsGroupOption world.Values
}

type modifyClusterAsGroupOptionAttributeRequest struct {
	ClusterAsGroupOption *clusterAsGroupOption `required:"true"`
	ClusterID            string                `json:"ClusterId" required:"true"`
}

var defaultOptions = world.ValuesOf(`{"Expander":"random","IgnoreDaemonSetsUtilization":false,"IsScaleDownEnabled":false,
"MaxEmptyBulkDelete":10,"MaxTotalUnreadyPercentage":null,"OkTotalUnreadyCount":3,"ScaleDownDelay":10,"ScaleDownUnneededTime":10,
"ScaleDownUnreadyTime":null,"ScaleDownUtilizationThreshold":50,"SkipNodesWithLocalStorage":true,"SkipNodesWithSystemPods":true,
"UnregisteredNodeRemovalTime":null}`)

func newAutoscaler() *world.Autoscaler { return &world.Autoscaler{Options: maps.Clone(defaultOptions)} }

func (c call) describeAutoscaler(in describeClusterAsGroupOptionRequest) (out describeClusterAsGroupOptionResponse, err error) {
	cl, err := c.cluster(in.ClusterID, "ResourceNotFound")
	if err == nil {
		out.ClusterAsGroupOption = cl.Autoscaler.Options
	}
	return out, err
}

// modifyAutoscaler resets the members that the request leaves out.
func (c call) modifyAutoscaler(in modifyClusterAsGroupOptionAttributeRequest) error {
	cl, err := c.cluster(in.ClusterID, "ResourceNotFound")
	if err != nil {
		return err
	}
	var given world.Values
	world.Overlay(&given, in.ClusterAsGroupOption)
	options := defaultOptions.With(given)
	if c.Alternate {
		options = cl.Autoscaler.Options.With(given)
	}
	var o clusterAsGroupOption
	world.Overlay(&o, options)
	err = coded(badParameter,
		world.OneOf("Expander", world.Value(o.Expander), "random", "most-pods", "least-waste"),
		world.Between("ScaleDownUtilizationThreshold", world.Value(o.ScaleDownUtilizationThreshold), 0, 80),
		world.Between("MaxTotalUnreadyPercentage", world.Value(o.MaxTotalUnreadyPercentage), 0, 100))
	if err == nil {
		cl.Autoscaler.Options = options
	}
	return err
}
