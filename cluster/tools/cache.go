package tools

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// A Cache builds tools on first use and keeps them.
type Cache struct {
	// Checkout is the root of this repository.
	Checkout string
	// Dir holds one folder for each build of each tool.
	Dir string
	// Progress is told what is being built.
	Progress io.Writer
}

// Open returns the user's cache, for the checkout around the working
// directory. It reports progress on standard error.
func Open(ctx context.Context) (*Cache, error) {
	goMod, err := output(exec.CommandContext(ctx, "go", "env", "GOMOD"))
	if err != nil {
		return nil, err
	}
	checkout := filepath.Dir(goMod)
	if _, err := os.Stat(filepath.Join(checkout, "cluster", "tools")); err != nil {
		return nil, fmt.Errorf("the working directory is not in a checkout of provider-nodepool: %w", err)
	}
	base := os.Getenv("XDG_CACHE_HOME")
	if base == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		base = filepath.Join(home, ".cache")
	}
	dir, err := filepath.Abs(filepath.Join(base, "provider-nodepool"))
	if err != nil {
		return nil, err
	}
	return &Cache{Checkout: checkout, Dir: dir, Progress: os.Stderr}, nil
}

// Path returns the tool's binary, which it builds if need be.
func (c *Cache) Path(ctx context.Context, t Tool) (string, error) {
	dir, err := c.entry(t.Name, t, func(dir string) error {
		return c.build(ctx, t, filepath.Join(dir, t.Name))
	})
	if err != nil {
		return "", fmt.Errorf("build %s: %w", t.Name, err)
	}
	return filepath.Join(dir, t.Name), nil
}

// CrossplaneCRDs returns a folder with the CRDs of the pinned Crossplane.
func (c *Cache) CrossplaneCRDs(ctx context.Context) (string, error) {
	dir, err := c.entry("crossplane-crds", Crossplane, func(dir string) error {
		source, err := c.moduleField(ctx, Crossplane, "Dir")
		if err != nil {
			return err
		}
		return os.CopyFS(dir, os.DirFS(filepath.Join(source, "cluster", "crds")))
	})
	if err != nil {
		return "", fmt.Errorf("copy Crossplane's CRDs: %w", err)
	}
	return dir, nil
}

// entry returns the named folder for the tool's current pins. A missing one is
// filled under another name and then renamed, so it is complete or absent.
func (c *Cache) entry(name string, t Tool, fill func(dir string) error) (_ string, err error) {
	key, err := c.key(t)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(c.Dir, name+"-"+key)
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if err := os.MkdirAll(c.Dir, 0o755); err != nil {
		return "", err
	}
	partial, err := os.MkdirTemp(c.Dir, ".partial-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(partial)) }()
	if err := fill(partial); err != nil {
		return "", err
	}
	// Another process may have finished the same entry first.
	if err := os.Rename(partial, dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return dir, nil
}

// key hashes whatever decides the tool's binary.
func (c *Cache) key(t Tool) (string, error) {
	inputs := append(t.flags(""), t.pkg, runtime.GOOS, runtime.GOARCH)
	if t.readsGo {
		inputs = append(inputs, runtime.Version())
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		pins, err := os.ReadFile(filepath.Join(c.moduleDir(t), name))
		if err != nil {
			return "", err
		}
		inputs = append(inputs, string(pins))
	}
	sum := sha256.Sum256([]byte(strings.Join(inputs, "\x00")))
	return fmt.Sprintf("%x", sum[:6]), nil
}

func (t Tool) flags(version string) []string {
	ldflags := "-ldflags=-s -w"
	if t.versionVar != "" {
		ldflags += " -X " + t.versionVar + "=" + version
	}
	if t.readsGo {
		// These are CPU-bound, so they keep their optimizations.
		return []string{ldflags}
	}
	// Leaving out debug information and inlining shortens the first build.
	return []string{ldflags, "-gcflags=all=-dwarf=false -l"}
}

func (c *Cache) build(ctx context.Context, t Tool, binary string) error {
	began := time.Now()
	c.report("Building %s, once, into %s ...", t.Name, c.Dir)
	version, err := c.moduleField(ctx, t, "Version")
	if err != nil {
		return err
	}
	args := append([]string{"build", "-o", binary}, t.flags(version)...)
	if _, err := output(c.goCommand(ctx, t, append(args, t.pkg)...)); err != nil {
		return err
	}
	c.report("Built %s %s in %s.", t.Name, version, time.Since(began).Round(time.Second))
	return nil
}

func (c *Cache) report(format string, args ...any) {
	_, _ = fmt.Fprintf(c.Progress, format+"\n", args...) // a closed terminal should not fail a build
}

// moduleField returns a field of the module that holds the tool's source.
func (c *Cache) moduleField(ctx context.Context, t Tool, field string) (string, error) {
	return output(c.goCommand(ctx, t, "list", "-find", "-f", "{{.Module."+field+"}}", t.pkg))
}

func (c *Cache) moduleDir(t Tool) string {
	return filepath.Join(c.Checkout, "cluster", "tools", t.module)
}

func (c *Cache) goCommand(ctx context.Context, t Tool, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = c.moduleDir(t)
	cmd.Env = append(cmd.Environ(),
		"GOTOOLCHAIN=auto", // Crossplane needs a newer Go than the project does
		"GOWORK=off", "CGO_ENABLED=0", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH,
		"GOGC=400", // the compiler trades memory for time
	)
	return cmd
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, stderr.String())
	}
	return strings.TrimSpace(string(out)), nil
}
