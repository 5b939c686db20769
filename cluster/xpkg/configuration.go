package main

import (
	"fmt"
	"os"
	"path/filepath"

	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	pkgmetav1 "github.com/crossplane/crossplane/apis/v2/pkg/meta/v1"
	"sigs.k8s.io/yaml"
)

// stageConfiguration copies the configuration's source to a new folder, and
// ties the copy to this release's provider and function.
func (r release) stageConfiguration(source, staged string) error {
	if err := os.CopyFS(staged, os.DirFS(source)); err != nil {
		return err
	}
	if err := rewrite(filepath.Join(staged, "crossplane.yaml"), r.addDependencies); err != nil {
		return err
	}
	compositions, err := filepath.Glob(filepath.Join(staged, "apis", "*", "composition.yaml"))
	if err != nil {
		return err
	}
	for _, file := range compositions {
		if err := rewrite(file, r.renameFunction); err != nil {
			return err
		}
	}
	return nil
}

// addDependencies pins exact versions. Given a range, Crossplane would install
// the newest provider in the registry, whichever configuration was asked for.
func (r release) addDependencies(c *pkgmetav1.Configuration) {
	dependency := func(kind string, on component) pkgmetav1.Dependency {
		return pkgmetav1.Dependency{
			APIVersion: new("pkg.crossplane.io/v1"), Kind: &kind,
			Package: new(r.Registry.repository(on)), Version: "=" + string(r.Version),
		}
	}
	c.Spec.DependsOn = append(c.Spec.DependsOn, dependency("Provider", provider), dependency("Function", function))
}

func (r release) renameFunction(c *xpextv1.Composition) {
	for _, step := range c.Spec.Pipeline {
		if ref := step.FunctionRef; ref != nil && ref.Name == function.packageName() {
			ref.Name = r.Registry.installedName(function)
		}
	}
}

// rewrite edits the object in a YAML file.
func rewrite[T any](file string, edit func(*T)) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var object T
	if err := yaml.UnmarshalStrict(text, &object); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	edit(&object)
	if text, err = yaml.Marshal(&object); err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o644)
}
