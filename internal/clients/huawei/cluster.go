package huawei

import (
	"context"
	"net/http"
)

type clusterSpec struct {
	Category string `json:"category"`
	Type     string `json:"type"`
	Version  string `json:"version"`
	Network  struct {
		VPC string `json:"vpc"`
	} `json:"hostNetwork"`
	Pods struct {
		Mode string `json:"mode"`
	} `json:"containerNetwork"`
}

func (c clusterSpec) turbo() bool { return c.Category == "Turbo" || c.Pods.Mode == "eni" }

func (d *adapter) cluster(ctx context.Context, id string) (clusterSpec, error) {
	var reply struct {
		Spec clusterSpec `json:"spec"`
	}
	err := d.cce(ctx, call{operation: "ShowCluster", method: http.MethodGet, read: into(&reply, func() bool { return reply.Spec.Version != "" })}, id)
	return reply.Spec, err
}
