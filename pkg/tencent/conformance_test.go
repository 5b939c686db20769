package tencent_test

import (
	"errors"
	"testing"
	"testing/synctest"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/simtest"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/drivertest"
	"github.com/nodepools/provider-nodepool/pkg/tencent"
)

var demoKeys = nodepool.Credentials{AccessKeyID: sim.AccessKey, SecretAccessKey: sim.SecretKey}

func connect(t drivertest.T, cloud *sim.Sim, credentials nodepool.Credentials) nodepool.Driver {
	t.Helper()
	driver, err := tencent.NewDriver(nodepool.Account{Region: sim.TencentRegion, Credentials: credentials, Transport: cloud})
	if err != nil {
		t.Fatalf("NewDriver: %v", err)
	}
	return driver
}

func baseSpec() nodepool.Spec {
	return nodepool.Spec{
		ClusterID: sim.TencentCluster,
		Machine:   nodepool.Machine{InstanceTypes: []string{sim.TencentType}},
		Network:   nodepool.Network{SubnetIDs: []string{sim.TencentSubnet}, SecurityGroupIDs: []string{sim.TencentSecurityGroup}},
		OS:        sim.TencentOS,
		Login:     nodepool.Login{KeyPair: sim.TencentKeyPair},
	}
}

func TestConformance(t *testing.T) {
	for name, options := range map[string]sim.Options{"Usual": {RateLimits: true}, "Alternate": {Alternate: true}} {
		t.Run(name, func(t *testing.T) {
			for poolType, suite := range map[string]drivertest.Suite{
				"Regular":   {Spec: baseSpec(), OtherOS: sim.TencentOS2},
				"Native":    {Spec: testcloud.NativeSpec()},
				"NativeCXM": {Spec: cxmSpec()},
				"Virtual":   {Spec: testcloud.VirtualSpec()},
			} {
				suite.NewDriver = func(t *testing.T) nodepool.Driver { return connect(t, simtest.New(t, options), demoKeys) }
				suite.OtherInstanceType, suite.MissingClusterID, suite.VirtualTime = sim.TencentLargeType, "cls-99999999", true
				t.Run(poolType, func(t *testing.T) { drivertest.Run(t, suite) })
			}
		})
	}
}

func TestEveryKindOfCredentialsFindsTheAccount(t *testing.T) {
	withRole := demoKeys
	withRole.Role = &nodepool.Role{Name: sim.TencentGuardedRoleARN, ExternalID: sim.TencentExternalID}
	for name, credentials := range map[string]nodepool.Credentials{
		"Keys":  demoKeys,
		"Token": {AccessKeyID: "temporary", SecretAccessKey: "temporary-secret", SecurityToken: "session-token"},
		"Role":  withRole,
		"WebIdentity": {
			Role:        &nodepool.Role{Name: sim.TencentRoleARN},
			WebIdentity: &nodepool.WebIdentity{ProviderID: sim.OIDCProvider, Token: func() (nodepool.Secret, error) { return sim.OIDCToken, nil }},
		},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := simtest.New(t, sim.Options{})
			cloud.AddKey(sim.Key{ID: "temporary", Secret: "temporary-secret", Token: "session-token"})
			if identity, err := connect(t, cloud, credentials).Identity(t.Context()); err != nil || identity.Account != sim.Account {
				t.Errorf("Identity = %q, %v; want %q", identity.Account, err, sim.Account)
			}
		})
	}
}

func TestAClearingThatTKEIgnoresIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := nodepool.NewClient(connect(t, simtest.New(t, sim.Options{Alternate: true}), demoKeys), nodepool.Options{})
		request := nodepool.Request{Owner: nodepool.Owner{Namespace: "team", Name: "web"}, Spec: baseSpec()}
		request.Spec.Scaling.Replicas, request.Spec.KubeletArgs = new(1), map[string]string{"max-pods": "30"}
		if _, err := client.Converge(t.Context(), request, nil); err != nil {
			t.Fatal(err)
		}
		request.Spec.KubeletArgs = nil
		if _, err := client.Converge(t.Context(), request, nil); !errors.Is(err, nodepool.ErrNotHonoured) {
			t.Errorf("Converge = %v, want %v", err, nodepool.ErrNotHonoured)
		}
	})
}

func TestAnExportedPoolCanBeMadeAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cloud := simtest.New(t, sim.Options{})
		cloud.AddPool(sim.TencentCluster, sim.ConsolePool{Name: "old", Size: 2, Min: 1, Max: 3, KeptDisk: true, Unmodelled: true})
		driver := connect(t, cloud, demoKeys)
		exported, err := nodepool.NewClient(driver, nodepool.Options{}).Export(t.Context(), sim.TencentCluster)
		if err != nil || len(exported) != 1 {
			t.Fatalf("Export = %d pools, %v; want one", len(exported), err)
		}
		spec := exported[0].Spec
		spec.Name = "new"
		drivertest.Converges(t, driver, spec, spec)
		if _, disks := cloud.Leftovers(); len(disks) != 1 {
			t.Errorf("%d disks outlived the copy's one node, want 1", len(disks))
		}
	})
}
