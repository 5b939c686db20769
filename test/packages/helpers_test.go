//go:build e2e

package packages

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/nodepools/provider-nodepool/cluster/tools"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openTools(t *testing.T) *tools.Cache {
	t.Helper()
	cache, err := tools.Open(t.Context())
	must(t, err)
	return cache
}

func toolPath(t *testing.T, tool tools.Tool) string {
	t.Helper()
	path, err := openTools(t).Path(t.Context(), tool)
	must(t, err)
	return path
}

// A shell runs programs in a folder, with additions to the environment.
type shell struct {
	dir string
	env []string
}

func (s shell) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = s.dir
	cmd.Env = append(cmd.Environ(), s.env...)
	return cmd
}

// run returns the standard output of a program that has to succeed.
func (s shell) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	cmd := s.command(t.Context(), program, args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, stderr.String())
	}
	return strings.TrimSpace(string(out))
}

// start runs a program until the test ends.
func (s shell) start(t *testing.T, program string, args ...string) {
	t.Helper()
	cmd := s.command(t.Context(), program, args...)
	cmd.Stderr = t.Output()
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the context has killed it
}

// parse returns the objects in YAML text.
func parse(t *testing.T, text string) []*unstructured.Unstructured {
	t.Helper()
	var objects []*unstructured.Unstructured
	for document := range strings.SplitSeq(strings.TrimPrefix(text, "---\n"), "\n---\n") {
		object := &unstructured.Unstructured{}
		must(t, yaml.Unmarshal([]byte(document), object))
		objects = append(objects, object)
	}
	return objects
}
