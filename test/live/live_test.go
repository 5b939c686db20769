//go:build live

package live

import (
	"os"
	"strings"
	"testing"

	"github.com/nodepools/provider-nodepool/pkg/huawei"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/drivertest"
	"github.com/nodepools/provider-nodepool/pkg/tencent"
)

var clouds = []struct {
	name             nodepool.Cloud
	newDriver        func(nodepool.Account) (nodepool.Driver, error)
	missingClusterID string
}{
	{nodepool.Tencent, tencent.NewDriver, "cls-99999999"},
	{nodepool.Huawei, huawei.NewDriver, "99999999-9999-4999-8999-999999999999"},
}

func TestConformance(t *testing.T) {
	var unconfigured []string
	for _, cloud := range clouds {
		env := &environment{prefix: "NODEPOOL_" + strings.ToUpper(string(cloud.name)) + "_"}
		account, suite := env.account(), env.suite()
		missing := strings.Join(env.missing, " ")
		if !env.found {
			unconfigured = append(unconfigured, string(cloud.name)+": "+missing)
			continue
		}
		t.Run(string(cloud.name), func(t *testing.T) {
			t.Parallel()
			if missing != "" {
				t.Fatalf("these variables are not set: %s", missing)
			}
			driver, err := cloud.newDriver(account)
			if err != nil {
				t.Fatal(err)
			}
			// Wrong keys or ids would otherwise fail every test in turn.
			if _, err := driver.List(t.Context(), suite.Spec.ClusterID); err != nil {
				t.Fatalf("listing the pools of cluster %s: %v", suite.Spec.ClusterID, err)
			}
			suite.NewDriver = func(*testing.T) nodepool.Driver { return driver }
			suite.MissingClusterID = cloud.missingClusterID
			drivertest.Run(t, suite)
		})
	}
	if len(unconfigured) == len(clouds) {
		t.Fatalf("no account is configured. Set the variables of either cloud; `go doc ./test/live` explains them.\n%s", strings.Join(unconfigured, "\n"))
	}
}

// An environment reads one cloud's variables, and notes the required ones that are missing.
type environment struct {
	prefix  string
	found   bool
	missing []string
}

func (e *environment) optional(name string) string {
	value := os.Getenv(e.prefix + name)
	e.found = e.found || value != ""
	return value
}

func (e *environment) required(name string) string {
	value := e.optional(name)
	if value == "" {
		e.missing = append(e.missing, e.prefix+name)
	}
	return value
}

func list(value string) []string {
	return strings.Fields(strings.ReplaceAll(value, ",", " "))
}

func (e *environment) account() nodepool.Account {
	return nodepool.Account{
		Credentials: nodepool.Credentials{
			AccessKeyID:     e.required("ACCESS_KEY_ID"),
			SecretAccessKey: nodepool.Secret(e.required("SECRET_ACCESS_KEY")),
			SecurityToken:   nodepool.Secret(e.optional("SECURITY_TOKEN")),
		},
		Region:    e.required("REGION"),
		ProjectID: e.optional("PROJECT_ID"),
		Site:      nodepool.Site(e.optional("SITE")),
		Endpoint:  e.optional("ENDPOINT"),
	}
}

func (e *environment) suite() drivertest.Suite {
	return drivertest.Suite{
		Spec: nodepool.Spec{
			ClusterID: e.required("CLUSTER_ID"),
			Network: nodepool.Network{
				SubnetIDs:        list(e.required("SUBNET_IDS")),
				SecurityGroupIDs: list(e.required("SECURITY_GROUP_IDS")),
				Zones:            list(e.optional("ZONES")),
			},
			Login:   nodepool.Login{KeyPair: e.required("KEY_PAIR")},
			Machine: nodepool.Machine{InstanceTypes: []string{e.required("INSTANCE_TYPE")}},
			OS:      e.required("OS"),
		},
		OtherInstanceType: e.required("OTHER_INSTANCE_TYPE"),
		OtherOS:           e.required("OTHER_OS"),
	}
}
