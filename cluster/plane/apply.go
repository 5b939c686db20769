package plane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Apply applies the objects in YAML text, server-side: a field that an earlier
// call set and this one leaves out is removed, and an unknown field is an
// error. CRDs and XRDs go first, and are usable by the time the rest follow,
// in order. The namespace defaults to "default".
func (c *Cluster) Apply(ctx context.Context, text string) error {
	objects, err := decode(text)
	if err != nil {
		return err
	}
	return c.applyAll(ctx, objects)
}

// ApplyFiles is Apply for files, and for the .yaml files under folders.
func (c *Cluster) ApplyFiles(ctx context.Context, paths ...string) error {
	var objects []*unstructured.Unstructured
	for _, root := range paths {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || (path != root && filepath.Ext(path) != ".yaml") {
				return err
			}
			text, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			found, err := decode(string(text))
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			objects = append(objects, found...)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return c.applyAll(ctx, objects)
}

func decode(text string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text))
	for document := 1; ; document++ {
		var object *unstructured.Unstructured
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", document, err)
		}
		if object != nil {
			objects = append(objects, object)
		}
	}
}

func (c *Cluster) applyAll(ctx context.Context, objects []*unstructured.Unstructured) error {
	var others []*unstructured.Unstructured
	definitions, definitionsCtx := errgroup.WithContext(ctx)
	for _, object := range objects {
		switch object.GetKind() {
		case "CustomResourceDefinition", "CompositeResourceDefinition":
			definitions.Go(func() error { return c.define(definitionsCtx, object) })
		default:
			others = append(others, object)
		}
	}
	if err := definitions.Wait(); err != nil {
		return err
	}
	for _, object := range others {
		if err := c.apply(ctx, object); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) apply(ctx context.Context, object *unstructured.Unstructured) error {
	if object.GetNamespace() == "" {
		// The API server drops it from a cluster-scoped object.
		object.SetNamespace(metav1.NamespaceDefault)
	}
	err := c.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("plane"), client.ForceOwnership)
	if err != nil {
		return fmt.Errorf("apply %s %s: %w", object.GetKind(), object.GetName(), err)
	}
	return nil
}

// A definition is what CRDs and XRDs have in common.
type definition struct {
	Spec struct {
		Group      string `json:"group"`
		Names      names  `json:"names"`
		ClaimNames *names `json:"claimNames"`
		Versions   []struct {
			Name   string `json:"name"`
			Served bool   `json:"served"`
		} `json:"versions"`
	} `json:"spec"`
}

type names struct {
	Kind string `json:"kind"`
}

// define applies a CRD or XRD and waits until clients can use its kinds.
func (c *Cluster) define(ctx context.Context, object *unstructured.Unstructured) error {
	if err := c.apply(ctx, object); err != nil {
		return err
	}
	var d definition
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &d); err != nil {
		return err
	}
	kindByCondition := map[string]string{"Established": d.Spec.Names.Kind}
	if d.Spec.ClaimNames != nil {
		kindByCondition["Offered"] = d.Spec.ClaimNames.Kind
	}
	for condition, kind := range kindByCondition {
		if err := c.AwaitCondition(ctx, object, condition); err != nil {
			return err
		}
		for _, version := range d.Spec.Versions {
			if !version.Served {
				continue
			}
			// Discovery follows the condition by a moment.
			if err := c.Await(ctx, kind+" to be served", func(context.Context) error {
				_, err := c.Client.RESTMapper().RESTMapping(schema.GroupKind{Group: d.Spec.Group, Kind: kind}, version.Name)
				return err
			}); err != nil {
				return err
			}
		}
	}
	return nil
}

// AwaitCondition waits, as Await does, until the object's condition is True.
// The object is read again in place; it needs only its kind and name.
func (c *Cluster) AwaitCondition(ctx context.Context, object client.Object, condition string) error {
	return c.Await(ctx, object.GetName()+" to be "+condition, func(ctx context.Context) error {
		if err := c.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return err
		}
		return checkCondition(object, condition)
	})
}

func checkCondition(object client.Object, condition string) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return err
	}
	var conditioned struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &conditioned); err != nil {
		return err
	}
	var seen []string
	for _, c := range conditioned.Status.Conditions {
		if c.Type == condition && c.Status == metav1.ConditionTrue {
			return nil
		}
		seen = append(seen, strings.TrimSpace(fmt.Sprintf("%s=%s %s %s", c.Type, c.Status, c.Reason, c.Message)))
	}
	return fmt.Errorf("its conditions are %q", seen)
}
