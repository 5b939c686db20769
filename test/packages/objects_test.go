//go:build e2e

package packages

import (
	"fmt"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// object names an object. Clients drop the namespace of a cluster-scoped one.
func object(apiVersion, kind, name string) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	u.SetAPIVersion(apiVersion)
	u.SetKind(kind)
	u.SetNamespace(metav1.NamespaceDefault)
	u.SetName(name)
	return u
}

func claim() *unstructured.Unstructured      { return object(platformAPI, "NodePoolClaim", "api") }
func workerPool() *unstructured.Unstructured { return object(platformAPI, "WorkerPool", "batch") }

func composites() []*unstructured.Unstructured {
	return []*unstructured.Unstructured{claim(), workerPool(), object("example.org/v1alpha1", "TeamPool", "search")}
}

// text returns a string field, or "" while there is none.
func text(u *unstructured.Unstructured, path ...string) string {
	value, _, _ := unstructured.NestedString(u.Object, path...)
	return value
}

func conditionsOf(u *unstructured.Unstructured) ([]metav1.Condition, error) {
	var typed struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &typed)
	return typed.Status.Conditions, err
}

func differ[T any](want, got T) error {
	if diff := cmp.Diff(want, got); diff != "" {
		return fmt.Errorf("(-want +got):\n%s", diff)
	}
	return nil
}
