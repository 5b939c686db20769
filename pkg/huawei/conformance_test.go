package huawei_test

import (
	"errors"
	"testing"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/simtest"
	"github.com/nodepools/provider-nodepool/pkg/huawei"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/drivertest"
)

const missingCluster = "99999999-9999-4999-8999-999999999999"

func demoAccount(cloud *sim.Sim) nodepool.Account {
	return nodepool.Account{
		Region:      sim.HuaweiRegion,
		Credentials: nodepool.Credentials{AccessKeyID: sim.AccessKey, SecretAccessKey: sim.SecretKey},
		Transport:   cloud,
	}
}

func connect(t drivertest.T, account nodepool.Account) nodepool.Driver {
	t.Helper()
	driver, err := huawei.NewDriver(account)
	if err != nil {
		t.Fatalf("NewDriver: %v", err)
	}
	return driver
}

func baseSpec() nodepool.Spec {
	return nodepool.Spec{
		ClusterID: sim.HuaweiCluster,
		Machine:   nodepool.Machine{InstanceTypes: []string{sim.HuaweiType}},
		OS:        sim.HuaweiOS,
		Login:     nodepool.Login{KeyPair: sim.HuaweiKeyPair},
	}
}

// bothSides are the simulator's two readings of what Huawei leaves open.
var bothSides = map[string]sim.Options{"Usual": {}, "Alternate": {Alternate: true}}

func TestConformance(t *testing.T) {
	for name, options := range bothSides {
		options.RateLimits = !options.Alternate
		t.Run(name, func(t *testing.T) {
			drivertest.Run(t, drivertest.Suite{
				NewDriver:         func(t *testing.T) nodepool.Driver { return connect(t, demoAccount(simtest.New(t, options))) },
				Spec:              baseSpec(),
				OtherOS:           sim.HuaweiOS2,
				OtherInstanceType: sim.HuaweiLargeType,
				MissingClusterID:  missingCluster,
				VirtualTime:       true,
			})
		})
	}
}

func TestCredentialsReachTheCluster(t *testing.T) {
	agency := &nodepool.Role{Name: sim.HuaweiAgency, DomainName: sim.HuaweiDomainName}
	web := &nodepool.WebIdentity{ProviderID: sim.OIDCProvider, Token: func() (nodepool.Secret, error) { return sim.OIDCToken + "\n", nil }}
	for name, credentials := range map[string]nodepool.Credentials{
		"KeysWithNewlines":      {AccessKeyID: sim.AccessKey + "\n", SecretAccessKey: sim.SecretKey + "\n"},
		"Token":                 {AccessKeyID: "brief", SecretAccessKey: "brief-secret", SecurityToken: "brief-token"},
		"Agency":                {AccessKeyID: sim.AccessKey, SecretAccessKey: sim.SecretKey, Role: agency},
		"WebIdentity":           {WebIdentity: web},
		"WebIdentityThenAgency": {WebIdentity: web, Role: agency},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := simtest.New(t, sim.Options{Alternate: true}) // That side demands more.
			cloud.AddKey(sim.Key{ID: "brief", Secret: "brief-secret", Token: "brief-token"})
			account := demoAccount(cloud)
			account.Credentials = credentials
			driver := connect(t, account)
			if identity, err := driver.Identity(t.Context()); err != nil || identity.Account != sim.HuaweiProject {
				t.Errorf("Identity = %q, %v; want %q", identity.Account, err, sim.HuaweiProject)
			}
			if _, err := driver.List(t.Context(), sim.HuaweiCluster); err != nil {
				t.Errorf("List: %v", err)
			}
		})
	}
}

func TestGivenProjectProvesAbsenceOnlyForItsOwnKeys(t *testing.T) {
	for name, options := range bothSides {
		t.Run(name, func(t *testing.T) {
			cloud := simtest.New(t, options)
			account := demoAccount(cloud)
			account.ProjectID = sim.HuaweiProject
			if _, err := connect(t, account).List(t.Context(), missingCluster); !errors.Is(err, nodepool.ErrClusterNotFound) {
				t.Errorf("with the project's keys: got %v, want ErrClusterNotFound", err)
			}
			other := cloud.AddAccount()
			account.Credentials = nodepool.Credentials{AccessKeyID: other.ID, SecretAccessKey: nodepool.Secret(other.Secret)}
			if _, err := connect(t, account).List(t.Context(), sim.HuaweiCluster); !errors.Is(err, nodepool.ErrDenied) {
				t.Errorf("with another account's keys: got %v, want ErrDenied", err)
			}
		})
	}
}
