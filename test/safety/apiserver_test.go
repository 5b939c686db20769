package safety

import (
	"context"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/fake"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	policyclient "k8s.io/client-go/kubernetes/typed/policy/v1"
)

// An apiServer serves a cluster to the Drainer. It has only the calls of the
// documented role, and any other panics. client-go's fake has no field
// selectors or evictions, and would take most of the test's time.
type apiServer struct {
	kubernetes.Interface
	cluster *cluster
	// dead reports whether the caller has been killed.
	dead func() bool
	// admits is the disruption budget's say on an eviction.
	admits func(*pod) bool
}

type (
	coreAPI struct {
		coreclient.CoreV1Interface
		*apiServer
	}
	nodeAPI struct {
		coreclient.NodeInterface
		*apiServer
	}
	podAPI struct {
		coreclient.PodInterface
		*apiServer
	}
	policyAPI struct {
		policyclient.PolicyV1Interface
		*apiServer
	}
	evictionAPI struct{ *apiServer }
)

func (a *apiServer) CoreV1() coreclient.CoreV1Interface             { return coreAPI{apiServer: a} }
func (a *apiServer) PolicyV1() policyclient.PolicyV1Interface       { return policyAPI{apiServer: a} }
func (a coreAPI) Nodes() coreclient.NodeInterface                   { return nodeAPI{apiServer: a.apiServer} }
func (a coreAPI) Pods(string) coreclient.PodInterface               { return podAPI{apiServer: a.apiServer} }
func (a policyAPI) Evictions(string) policyclient.EvictionInterface { return evictionAPI{a.apiServer} }

// The workload here always gets its pods created, so no ReplicaSet needs to exist.
func (*apiServer) AppsV1() appsclient.AppsV1Interface { return noApps }

var noApps = fake.NewClientset().AppsV1()

func (a *apiServer) reach() error {
	if a.cluster.down || a.dead() {
		return apierrors.NewServiceUnavailable("the cluster is down")
	}
	a.cluster.sync()
	return nil
}

func (a nodeAPI) find(name string) (*node, error) {
	if err := a.reach(); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(a.cluster.nodes, func(n *node) bool { return n.Name == name }); i >= 0 {
		return a.cluster.nodes[i], nil
	}
	return nil, apierrors.NewNotFound(corev1.Resource("nodes"), name)
}

func (a nodeAPI) Get(_ context.Context, name string, _ metav1.GetOptions) (*corev1.Node, error) {
	n, err := a.find(name)
	if err != nil {
		return nil, err
	}
	return n.DeepCopy(), nil
}

func (a nodeAPI) List(context.Context, metav1.ListOptions) (*corev1.NodeList, error) {
	if err := a.reach(); err != nil {
		return nil, err
	}
	list := &corev1.NodeList{}
	for _, n := range a.cluster.nodes {
		list.Items = append(list.Items, *n.DeepCopy())
	}
	return list, nil
}

func (a nodeAPI) Patch(_ context.Context, name string, _ types.PatchType, patch []byte, _ metav1.PatchOptions, _ ...string) (*corev1.Node, error) {
	n, err := a.find(name)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(&n.Node)
	if err != nil {
		return nil, err
	}
	if text, err = strategicpatch.StrategicMergePatch(text, patch, corev1.Node{}); err != nil {
		return nil, err
	}
	n.Node = corev1.Node{}
	err = json.Unmarshal(text, &n.Node)
	return n.DeepCopy(), err
}

func (a podAPI) List(_ context.Context, options metav1.ListOptions) (*corev1.PodList, error) {
	if err := a.reach(); err != nil {
		return nil, err
	}
	selector, err := fields.ParseSelector(options.FieldSelector)
	if err != nil {
		return nil, err
	}
	list := &corev1.PodList{}
	for _, p := range a.cluster.pods {
		if selector.Matches(fields.Set{"spec.nodeName": p.node, "status.phase": string(p.phase())}) {
			list.Items = append(list.Items, p.object())
		}
	}
	return list, nil
}

func (p *pod) phase() corev1.PodPhase {
	if p.running() {
		return corev1.PodRunning
	}
	return corev1.PodPending
}

func (p *pod) object() corev1.Pod {
	o := corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace: "default", Name: p.name, UID: types.UID(p.name), CreationTimestamp: metav1.NewTime(p.created),
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: "web", UID: "web", Controller: new(true)}},
	}}
	o.Spec.NodeName, o.Status.Phase = p.node, p.phase()
	switch {
	case p.node == "":
		o.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable}}
	case p.serves():
		o.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	default:
		o.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse}}
	}
	if p.stopping() {
		o.DeletionTimestamp = new(metav1.NewTime(p.stopsAt))
	}
	return o
}

func (a evictionAPI) Evict(_ context.Context, eviction *policyv1.Eviction) error {
	if err := a.reach(); err != nil {
		return err
	}
	c := a.cluster
	i := slices.IndexFunc(c.pods, func(p *pod) bool { return p.name == eviction.Name })
	if i < 0 {
		return apierrors.NewNotFound(corev1.Resource("pods"), eviction.Name)
	}
	if !a.admits(c.pods[i]) {
		refusal := apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", 0)
		refusal.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause}}
		return refusal
	}
	c.disrupt(c.pods[i])
	return nil
}
