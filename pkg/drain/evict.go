package drain

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubectl "k8s.io/kubectl/pkg/drain"
)

// deadNodeSeconds is how long past its grace period a pod is waited for on a
// node that is not Ready, whose kubelet may never confirm that it has stopped.
const deadNodeSeconds = 60

// Why a pod is still on its node.
const (
	whyTerminating  = "terminating"
	whyBudget       = "its disruption budget allows no eviction"
	whyNoController = "it has no controller (see drain.evictUnmanagedPods)"
	whyLocalData    = "it has local data (see drain.deleteEmptyDirData)"
)

// evictFrom asks the pods that may go to leave, and names all that must.
func (d *Drainer) evictFrom(ctx context.Context, node *corev1.Node) ([]string, error) {
	evictable, refused, err := d.podsOn(ctx, node)
	if err != nil {
		return nil, err
	}
	var holding []string
	for i, pod := range slices.Concat(evictable, refused) {
		why := whyNoController
		switch {
		case pod.DeletionTimestamp != nil:
			why = whyTerminating
		case i < len(evictable):
			if why, err = d.evict(ctx, &pod); err != nil {
				return nil, err
			}
		case !d.settings.DeleteEmptyDirData && slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.EmptyDir != nil }):
			why = whyLocalData
		}
		holding = append(holding, "pod "+pod.Namespace+"/"+pod.Name+": "+why)
	}
	slices.Sort(holding)
	return holding, nil
}

// podsOn returns the pods that must leave the node: those that the settings
// allow to be evicted, and those that they do not.
func (d *Drainer) podsOn(ctx context.Context, node *corev1.Node) (evictable, refused []corev1.Pod, _ error) {
	rules := kubectl.Helper{
		Ctx: ctx, Client: d.client, IgnoreAllDaemonSets: true,
		Force: d.settings.EvictUnmanagedPods, DeleteEmptyDirData: d.settings.DeleteEmptyDirData,
		AdditionalFilters: []kubectl.PodFilter{skipFinished},
	}
	if !ready(node) {
		rules.SkipWaitForDeleteTimeoutSeconds = deadNodeSeconds
	}
	allowed, objections := rules.GetPodsForDeletion(node.Name)
	if allowed == nil {
		return nil, nil, errors.Join(objections...)
	}
	if evictable = allowed.Pods(); len(objections) == 0 {
		return evictable, nil, nil
	}

	// kubectl gives its objections only as text. The pods behind them are those
	// that it would evict if it were allowed everything.
	rules.Force, rules.DeleteEmptyDirData = true, true
	all, failures := rules.GetPodsForDeletion(node.Name)
	if len(failures) > 0 {
		return nil, nil, errors.Join(failures...)
	}
	return evictable, slices.DeleteFunc(all.Pods(), func(pod corev1.Pod) bool {
		return slices.ContainsFunc(evictable, func(other corev1.Pod) bool { return other.UID == pod.UID })
	}), nil
}

// skipFinished leaves pods that no longer run, which a finalizer might keep for ever.
func skipFinished(pod corev1.Pod) kubectl.PodDeleteStatus {
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return kubectl.MakePodDeleteStatusSkip()
	}
	return kubectl.MakePodDeleteStatusOkay()
}

// evict returns why the pod is still there. The precondition spares a
// StatefulSet's new pod of the same name.
func (d *Drainer) evict(ctx context.Context, pod *corev1.Pod) (string, error) {
	err := d.client.PolicyV1().Evictions(pod.Namespace).Evict(ctx, &policyv1.Eviction{
		ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		DeleteOptions: &metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(pod.UID))},
	})
	refusal, answered := errors.AsType[*apierrors.StatusError](err)
	switch {
	case apierrors.HasStatusCause(err, policyv1.DisruptionBudgetCause):
		return whyBudget, nil
	case err == nil || apierrors.IsNotFound(err) || apierrors.IsConflict(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return whyTerminating, nil
	case answered && !apierrors.IsUnexpectedServerError(err):
		// A webhook or a second budget holds this pod, and the others may still go.
		return "eviction refused: " + refusal.ErrStatus.Message, nil
	}
	return "", err
}
