package tools

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var greeter = Tool{Name: "greeter", module: "greeter", pkg: "example.org/greeter", readsGo: true}

// checkout returns a cache in dir, for a new checkout that pins greeter.
func checkout(t *testing.T, dir, goMod, source string) *Cache {
	t.Helper()
	c := &Cache{Checkout: t.TempDir(), Dir: dir, Progress: &strings.Builder{}}
	if err := os.MkdirAll(c.moduleDir(greeter), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"go.mod": goMod, "go.sum": "", "main.go": source} {
		if err := os.WriteFile(filepath.Join(c.moduleDir(greeter), name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

func TestBuildsOnceForEachSetOfPins(t *testing.T) {
	dir := t.TempDir()
	steps := []struct{ name, goMod, prints, want string }{
		{"FirstUseBuilds", "module example.org/greeter\n", "one", "one"},
		{"AnotherCheckoutReuses", "module example.org/greeter\n", "two", "one"},
		{"NewPinsBuildAgain", "module example.org/greeter\ngo 1.21\n", "three", "three"},
	}
	for _, step := range steps {
		c := checkout(t, dir, step.goMod, `package main; func main() { print("`+step.prints+`") }`)
		path, err := c.Path(t.Context(), greeter)
		if err != nil {
			t.Fatalf("%s: %v", step.name, err)
		}
		if got, err := exec.Command(path).CombinedOutput(); err != nil || string(got) != step.want {
			t.Errorf("%s: the tool printed %q (%v), want %q", step.name, got, err, step.want)
		}
	}
}

func TestFailedBuildLeavesNothing(t *testing.T) {
	c := checkout(t, t.TempDir(), "module example.org/greeter\n", "package main; func main() { missing() }")
	if _, err := c.Path(t.Context(), greeter); err == nil || !strings.Contains(err.Error(), "undefined: missing") {
		t.Errorf("Path() = %v, want the compiler's message", err)
	}
	if left, err := os.ReadDir(c.Dir); err != nil || len(left) > 0 {
		t.Errorf("the cache holds %v (%v), want nothing", left, err)
	}
}
