package huawei

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"

	"github.com/nodepools/provider-nodepool/internal/clients/wire"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

var vpc = service{"vpc", wire.Limit{Bucket: "vpc", PerSecond: 5, Burst: 10}}

func (d *adapter) CheckCredentials(ctx context.Context) error {
	projects, err := d.projects(ctx, url.Values{"name": {d.account.Region}})
	if err == nil && len(projects) == 0 && d.account.ProjectID == "" {
		return refuse(driver.ErrDenied, opListProjects, "the account has no project named %s: check the region, or set projectID", d.account.Region)
	}
	return err
}

var lookups = map[driver.ReferenceKind]struct {
	operation string
	service   service
	path      string
}{
	driver.Subnet:        {"ShowSubnet", vpc, "/v1/{project}/subnets/"},
	driver.SecurityGroup: {"ShowSecurityGroup", vpc, "/v1/{project}/security-groups/"},
	driver.KeyPair:       {"NovaShowKeypair", ecs, "/v2.1/{project}/os-keypairs/"},
}

func (d *adapter) Exists(ctx context.Context, kind driver.ReferenceKind, id string) (bool, error) {
	lookup, ok := lookups[kind]
	if !ok || !plainName.MatchString(id) {
		return false, errors.ErrUnsupported
	}
	exists := false
	err := d.inProject(ctx, lookup.service, lookup.path+id, call{
		operation: lookup.operation, method: http.MethodGet, absentIsAnswer: true,
		read: func([]byte, http.Header) bool { exists = true; return true },
	})
	return exists, err
}

// plainName is what can stand in a path as it is.
var plainName = regexp.MustCompile(`^[\w-]+$`)
