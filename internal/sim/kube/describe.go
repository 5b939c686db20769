package kube

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/control"
)

// maxPods is the kubelet's own default.
const maxPods = 110

// The Ready conditions that a Node goes through.
var (
	Starting    = corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionFalse, Reason: "KubeletNotReady", Message: "the simulated server is starting"}
	Ready       = corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", Message: "the simulated server is running"}
	Unreachable = corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, Reason: "NodeStatusUnknown", Message: "the simulated server has failed"}
)

// Describe returns the Node that a server should have.
func Describe(server control.Node, condition corev1.NodeCondition) *corev1.Node {
	const operatingSystem = "linux"
	architecture := "amd64"
	if server.InstanceType.Arm {
		architecture = "arm64"
	}
	labels := map[string]string{
		corev1.LabelHostname:           server.Name,
		corev1.LabelOSStable:           operatingSystem,
		corev1.LabelArchStable:         architecture,
		corev1.LabelInstanceTypeStable: server.InstanceType.Name,
		corev1.LabelTopologyRegion:     server.Region,
		corev1.LabelTopologyZone:       server.Zone,
	}
	maps.Copy(labels, server.Labels)
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: server.Name, Labels: labels},
		Spec:       corev1.NodeSpec{ProviderID: server.ProviderID, Taints: taints(server, condition)},
		Status: corev1.NodeStatus{
			Conditions:  []corev1.NodeCondition{condition},
			Capacity:    capacity(server.InstanceType),
			Allocatable: capacity(server.InstanceType),
			Addresses:   []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: server.PrivateIP}},
			NodeInfo: corev1.NodeSystemInfo{
				KubeletVersion: server.KubeletVersion, OSImage: server.OS,
				OperatingSystem: operatingSystem, Architecture: architecture,
			},
		},
	}
}

// taints returns the server's own, and those by which the scheduler avoids a Node that is not Ready.
func taints(server control.Node, condition corev1.NodeCondition) []corev1.Taint {
	var taints []corev1.Taint
	for _, t := range server.Taints {
		taints = append(taints, corev1.Taint{Key: t.Key, Value: t.Value, Effect: corev1.TaintEffect(t.Effect)})
	}
	switch condition {
	case Starting:
		taints = append(taints, corev1.Taint{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule})
	case Unreachable:
		taints = append(taints,
			corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule},
			corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute})
	}
	return taints
}

func capacity(t sim.InstanceType) corev1.ResourceList {
	resources := corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewQuantity(int64(t.CPU), resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(int64(t.MemoryGiB)<<30, resource.BinarySI),
		corev1.ResourcePods:   *resource.NewQuantity(maxPods, resource.DecimalSI),
	}
	if t.GPUs > 0 {
		resources["nvidia.com/gpu"] = *resource.NewQuantity(int64(t.GPUs), resource.DecimalSI)
	}
	return resources
}
