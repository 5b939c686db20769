//go:build e2e

package packages

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/nodepools/provider-nodepool/cluster/plane"
)

const (
	module        = "github.com/nodepools/provider-nodepool"
	moduleVersion = "v0.1.0"
)

// consumersPool describes the pool that testdata/consumer creates on Tencent.
const consumersPool = `
apiVersion: v1
kind: Secret
metadata: {name: tencent, namespace: team-a}
stringData: {accessKeyID: demo, secretAccessKey: demo-secret}
---
apiVersion: nodepool.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: tencent}
spec:
  cloud: Tencent
  region: ap-guangzhou
  endpoint: %s
  credentials:
    source: Secret
    secretRef: {namespace: team-a, name: tencent}
---
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: web, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: tencent}
  forProvider:
    clusterID: cls-00000001
    machine: {cpu: 4, memoryGiB: 8}
    network: {subnetIDs: [subnet-00000001], securityGroupIDs: [sg-00000001]}
    login: {keyPair: skey-00000001}
    scaling: {replicas: 2}
`

func TestModuleWorksOutsideTheCheckout(t *testing.T) {
	bin := t.TempDir()
	outside := shell{dir: t.TempDir(), env: append(moduleEnvironment(t, gitRepository(t)), "GOBIN="+bin)}
	outside.run(t, "go", "install", module+"/cmd/nodepoolctl@"+moduleVersion, module+"/cmd/cloudsim@"+moduleVersion)

	address, err := plane.FreeAddress()
	must(t, err)
	outside.start(t, filepath.Join(bin, "cloudsim"), "--listen="+address)
	awaitListener(t, address)
	url := "http://" + address

	must(t, os.CopyFS(outside.dir, os.DirFS(filepath.Join("testdata", "consumer"))))
	outside.run(t, "go", "mod", "init", "example.org/consumer")
	outside.run(t, "go", "get", module+"/pkg/tencent@"+moduleVersion, module+"/pkg/huawei@"+moduleVersion)
	must(t, differ("ap-guangzhou: web has 2 ready nodes\ncn-north-4: web has 2 ready nodes", outside.run(t, "go", "run", ".", url)))

	// A plan exits 0 only if it finds the pool, with nothing to change.
	must(t, os.WriteFile(filepath.Join(outside.dir, "pool.yaml"), fmt.Appendf(nil, consumersPool, url), 0o600))
	t.Log(outside.run(t, filepath.Join(bin, "nodepoolctl"), "plan", "-f", "pool.yaml"))
}

// gitRepository commits the working tree to a new repository, tags it, and returns its URL.
func gitRepository(t *testing.T) string {
	t.Helper()
	dir, checkout := t.TempDir(), openTools(t).Checkout
	git := shell{dir: checkout, env: []string{"GIT_DIR=" + dir, "GIT_WORK_TREE=" + checkout, "GIT_CONFIG_GLOBAL=" + os.DevNull}}
	shell{}.run(t, "git", "init", "--bare", dir)
	git.run(t, "git", "add", "--all")
	git.run(t, "git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "--message=Working tree")
	git.run(t, "git", "tag", moduleVersion)
	return "file://" + dir
}

// moduleEnvironment has Go fetch this module from a git URL, as docs/install.md does.
func moduleEnvironment(t *testing.T, gitURL string) []string {
	t.Helper()
	setting := func(name string) string { return shell{}.run(t, "go", "env", name) }
	return []string{
		"GOPRIVATE=" + filepath.Dir(module) + "," + setting("GOPRIVATE"),
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url." + gitURL + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		"GIT_ALLOW_PROTOCOL=file",
		// The made-up version must stay out of the user's module cache, which
		// only saves downloads here.
		"GOMODCACHE=" + t.TempDir(),
		"GOPROXY=file://" + filepath.Join(setting("GOMODCACHE"), "cache", "download") + "," + setting("GOPROXY"),
		// With -trimpath and no cgo, the packages' build has done most of the compiling.
		"GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0", "GOWORK=off",
	}
}

func awaitListener(t *testing.T, address string) {
	t.Helper()
	must(t, wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil, nil
	}))
}
