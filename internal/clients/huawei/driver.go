// Package huawei is the nodepool driver for Huawei Cloud CCE. Other modules
// reach it through pkg/huawei.
package huawei

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/clients/wire"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

const (
	opCreate = "CreateNodePool"
	opUpdate = "UpdateNodePool"
	opScale  = "ScaleNodePool"

	// defaultPool groups the nodes that have no pool, and cannot be managed.
	defaultPool = "DefaultPool"
)

type driver struct {
	account   nodepool.Account
	transport http.RoundTripper
	gate      *wire.Gate
	keys      keySource
	configs   configCache

	projectTurn chan struct{} // guards project, and can be given up on
	project     string
}

// native is Pool.Native.
type native struct {
	*nodePool
	// config is nil unless Complete has read it.
	config *configuration
}

// NewDriver returns a driver for one region of one account. It makes no network call.
func NewDriver(account nodepool.Account) (nodepool.Driver, error) {
	account, err := wire.Check(account)
	if err != nil {
		return nil, err
	}
	switch role := account.Credentials.Role; {
	case role == nil:
	case role.DomainName == "":
		return nil, errors.New("credentials: an agency needs the domain name of the account that made it")
	case role.ExternalID != "":
		return nil, errors.New("credentials: a Huawei agency takes no external id")
	}
	d := &driver{
		account:     account,
		transport:   wire.Transport(account),
		gate:        wire.NewGate(nodepool.Huawei, account),
		configs:     configCache{entries: map[string]*configuration{}},
		projectTurn: make(chan struct{}, 1),
		project:     account.ProjectID,
	}
	d.keys = d.keySource()
	return d, nil
}

func (d *driver) Rules() *nodepool.Rules { return Rules() }

// cce makes a call to the path whose elements follow .../clusters/.
func (d *driver) cce(ctx context.Context, c call, path ...string) error {
	if i := slices.IndexFunc(path, func(id string) bool { return !nodepool.ValidID(id) }); i >= 0 {
		return refuse(nodepool.ErrRejected, c.operation, "%.64q is not an id", path[i])
	}
	s := cceWrite
	if c.method == http.MethodGet {
		s = cceRead
	}
	return d.inProject(ctx, s, "/api/v3/projects/{project}/clusters/"+strings.Join(path, "/"), c)
}

// inProject makes a call in the region's project, whose id takes the place of {project} in the path.
func (d *driver) inProject(ctx context.Context, s service, path string, c call) error {
	project, err := d.projectID(ctx)
	if err != nil {
		return err
	}
	c.service, c.path = s, strings.Replace(path, "{project}", project, 1)
	c.header = map[string]string{"X-Project-Id": project}
	return d.do(ctx, c)
}

// onPool makes a call to a pool, or to a path below it.
func (d *driver) onPool(ctx context.Context, pool nodepool.Pool, c call, below ...string) error {
	c.secrets = append(c.secrets, pool.Spec.Scripts.PreInstall, pool.Spec.Scripts.PostInstall)
	return d.cce(ctx, c, append([]string{pool.Spec.ClusterID, "nodepools", pool.Status.ID}, below...)...)
}

// list is a CCE list reply.
type list[T any] struct {
	Kind  string `json:"kind"`
	Items []T    `json:"items"`
	Page  struct {
		Next string `json:"nextMarker"`
	} `json:"pageInfo"`
}

// read returns a call.read that demands a list whose items all have an id.
func (l *list[T]) read(id func(*T) string) func([]byte, http.Header) bool {
	// A reply without items leaves this blank one, which has no id. An explicit
	// null, which is how Go servers write an empty list, removes it.
	l.Items = make([]T, 1)
	return into(l, func() bool {
		for i := range l.Items {
			if id(&l.Items[i]) == "" {
				return false
			}
		}
		return l.Items != nil || l.Kind == "List"
	})
}

func (d *driver) List(ctx context.Context, clusterID string) ([]nodepool.Pool, error) {
	var reply list[nodePool]
	err := d.cce(ctx, call{
		operation: "ListNodePools", method: http.MethodGet,
		// Without these, conditions cover one scale group and a failed delete reads as one in progress.
		query: url.Values{"advanceStatus": {"true"}, "errorStatus": {"true"}},
		read: reply.read(func(p *nodePool) string {
			if t := &p.Spec.Template; p.Metadata.UID != defaultPool && t.Flavor == "" && t.Labels == nil {
				return "" // A pool without its template would read as unmarked.
			}
			return p.Metadata.UID
		}),
	}, clusterID, "nodepools")
	if notFound(err) {
		return nil, d.explainAbsence(ctx, clusterID, err)
	}
	if err != nil {
		return nil, err
	}
	pools := make([]nodepool.Pool, 0, len(reply.Items))
	for i := range reply.Items {
		if p := &reply.Items[i]; p.Metadata.UID != defaultPool {
			spec := p.spec(clusterID)
			secrets := append(d.secrets(), spec.Scripts.PreInstall, spec.Scripts.PostInstall)
			pools = append(pools, nodepool.Pool{Spec: spec, Status: p.status(secrets), State: p.state(), Native: native{nodePool: p}})
		}
	}
	return pools, nil
}

// explainAbsence asks for the cluster itself, since CCE has one code for anything that is missing.
func (d *driver) explainAbsence(ctx context.Context, clusterID string, listErr error) error {
	const operation = "ShowCluster"
	err := d.cce(ctx, call{operation: operation, method: http.MethodGet}, clusterID)
	switch {
	case err == nil:
		return listErr
	case !notFound(err):
		return err
	}
	if err := d.checkProject(ctx); err != nil {
		return err
	}
	return &nodepool.CloudError{Kind: nodepool.ErrClusterNotFound, Operation: operation, Code: codeNotFound, Message: "no cluster " + clusterID + " in " + d.account.Region}
}

func (d *driver) Create(ctx context.Context, spec nodepool.Spec) (string, error) {
	body, err := newPool(spec)
	if err != nil {
		return "", err
	}
	var reply struct {
		Metadata metadata `json:"metadata"`
	}
	err = d.cce(ctx, call{
		operation: opCreate, method: http.MethodPost, body: body,
		secrets: secretsOf(spec, body.Spec.Template.Login),
		read:    into(&reply, func() bool { return nodepool.ValidID(reply.Metadata.UID) }),
	}, spec.ClusterID, "nodepools")
	if err != nil {
		return "", err
	}
	return reply.Metadata.UID, nil
}

func (d *driver) Delete(ctx context.Context, pool nodepool.Pool) error {
	if pool.State == nodepool.PoolDeleting {
		return nil
	}
	if err := d.onPool(ctx, pool, call{operation: "DeleteNodePool", method: http.MethodDelete}); !notFound(err) {
		return err
	}
	return nil
}
