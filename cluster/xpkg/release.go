package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/nodepools/provider-nodepool/cluster/tools"
)

// A builder makes the files of a release.
type builder struct {
	release

	checkout string
	cli      string // the Crossplane CLI
	scratch  string
}

func (r release) run(ctx context.Context) (err error) {
	cache, err := tools.Open(ctx)
	if err != nil {
		return err
	}
	b := builder{release: r, checkout: cache.Checkout}
	if b.cli, err = cache.Path(ctx, tools.CrossplaneCLI); err != nil {
		return err
	}
	if err := os.MkdirAll(r.Output, 0o755); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "xpkg-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()

	files, err := b.buildAll(ctx)
	if err != nil || !r.Push {
		return err
	}
	// The configuration goes last, so that it never names a package that is missing.
	for _, c := range []component{provider, function, configuration} {
		tag := r.Registry.repository(c) + ":" + string(r.Version)
		if err := b.xpkg(ctx, "push", "--package-files="+strings.Join(files[c], ","), tag); err != nil {
			return fmt.Errorf("push %s: %w", tag, err)
		}
		fmt.Println("Pushed", tag)
	}
	fmt.Printf("Crossplane will name the Provider %s and the Function %s.\n", r.Registry.installedName(provider), r.Registry.installedName(function))
	return nil
}

// buildAll returns the package files of each component.
func (b builder) buildAll(ctx context.Context) (map[component][]string, error) {
	files := map[component][]string{}
	for _, p := range b.Platforms {
		fmt.Printf("Compiling %s for linux/%s ...\n", b.Version, p.arch)
		if err := b.compile(ctx, p); err != nil {
			return nil, err
		}
		for _, c := range []component{provider, function} {
			image := filepath.Join(b.scratch, "image.tar")
			if err := writeImage(image, filepath.Join(b.scratch, string(c)), p, b.Version); err != nil {
				return nil, fmt.Errorf("make the %s's image: %w", c, err)
			}
			file, err := b.build(ctx, c.packageName()+"-linux-"+p.arch, b.source(c), "--embed-runtime-image-tarball="+image)
			if err != nil {
				return nil, err
			}
			files[c] = append(files[c], file)
		}
	}
	staged := filepath.Join(b.scratch, string(configuration))
	if err := b.stageConfiguration(b.source(configuration), staged); err != nil {
		return nil, err
	}
	file, err := b.build(ctx, configuration.packageName(), staged)
	files[configuration] = []string{file}
	return files, err
}

func (b builder) source(c component) string {
	return filepath.Join(b.checkout, "package", string(c))
}

// compile puts static builds of the provider and the function in the scratch folder.
func (b builder) compile(ctx context.Context, p platform) error {
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath",
		"-ldflags=-s -w -X github.com/nodepools/provider-nodepool/internal/version.Version="+string(b.Version),
		"-o", b.scratch, "./cmd/"+string(provider), "./cmd/"+string(function))
	cmd.Dir = b.checkout
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+p.arch)
	return execute(cmd)
}

// build makes a package file from the folder root, and returns its path.
func (b builder) build(ctx context.Context, name, root string, args ...string) (string, error) {
	file := filepath.Join(b.Output, name+".xpkg")
	if err := b.xpkg(ctx, append([]string{"build", "--package-root=" + root, "--package-file=" + file}, args...)...); err != nil {
		return "", fmt.Errorf("build %s: %w", name, err)
	}
	fmt.Println("Built", file)
	return file, nil
}

func (b builder) xpkg(ctx context.Context, args ...string) error {
	cmd := exec.CommandContext(ctx, b.cli, append([]string{"xpkg"}, args...)...)
	// In the checkout, the CLI would put all of examples/ into each package.
	cmd.Dir = b.scratch
	return execute(cmd)
}

func execute(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, output)
	}
	return nil
}
