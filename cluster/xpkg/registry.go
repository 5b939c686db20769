package main

import (
	"fmt"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"k8s.io/apimachinery/pkg/util/validation"
)

// A component names a folder of package/ and, if it has a program, one of cmd/.
type component string

const (
	provider      component = "provider"
	function      component = "function"
	configuration component = "configuration"
)

func (c component) packageName() string { return string(c) + "-nodepool" }

// A registry is a host, and optionally a path under which the packages go.
type registry string

// Validate is called by kong.
func (r registry) Validate() error {
	_, err := name.NewRepository(r.repository(function), name.StrictValidation)
	if err != nil || strings.Contains(r.repository(function), "//") {
		return fmt.Errorf("%q is not a host and an optional lower-case path, such as registry.example.com/platform", r)
	}
	// Each gets a Service and Secrets under its name, in one namespace.
	if r.installedName(provider) == r.installedName(function) {
		return fmt.Errorf("the path of %q is too long: Crossplane would name both the provider and the function %s", r, r.installedName(function))
	}
	return nil
}

func (r registry) repository(c component) string {
	return strings.TrimSuffix(string(r), "/") + "/" + c.packageName()
}

// installedName is the name that Crossplane gives a package that it installs as
// a dependency: the repository's path, made into a DNS label.
func (r registry) installedName(c component) string {
	_, path, _ := strings.Cut(r.repository(c), "/")
	path = path[:min(len(path), validation.DNS1123LabelMaxLength)]
	return strings.Trim(strings.NewReplacer("/", "-", ".", "-", "_", "").Replace(path), "-")
}
