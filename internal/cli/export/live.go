package export

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/cli/fleet"
	"github.com/nodepools/provider-nodepool/internal/clouds"
	"github.com/nodepools/provider-nodepool/internal/connect"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/pool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// Cluster is a cluster to import, and what its pools' objects are to be called.
type Cluster struct {
	Config     connect.Config
	ID, Region string
	// Namespace may be empty, and Prefix starts every name.
	Namespace, Prefix string
}

// Import returns the cluster's pools that the namespace may take on, and a note for each of the others.
func (c Cluster) Import(ctx context.Context, connector *connect.Connector) (pools []Pool, skipped []string, err error) {
	if c.Namespace, err = c.admit(); err != nil {
		return nil, nil, err
	}
	cloud, err := clouds.Named(c.Config.Cloud)
	if err != nil {
		return nil, nil, err
	}
	e, err := connector.Engine(ctx, c.Config, c.Region)
	if err != nil {
		return nil, nil, err
	}
	var partial []model.Status
	live, err := fleet.Retry(ctx, func() (live []pool.Exported, err error) {
		live, partial, err = e.Pools.Export(ctx, c.ID)
		return live, err
	})
	if err != nil {
		return nil, nil, err
	}

	owners := map[string]bool{}
	skip := func(status model.Status, why string) {
		hash, _, _ := strings.Cut(status.Mark, "-")
		owners[hash] = true
		skipped = append(skipped, fmt.Sprintf("pool %s (%s) is skipped: %s", status.Name, status.ID, why))
	}
	for _, exported := range live {
		if mark := exported.Status.Mark; mark != "" {
			skip(exported.Status, "it already has an owner, whose mark is "+mark)
		} else {
			pools = append(pools, c.pool(exported, cloud.Rules))
		}
	}
	for _, status := range partial {
		skip(status, "the cloud shows only a part of it; import again once it is whole, or repair it in the console")
	}
	// An object with an owner's name would be given that owner's pool, whatever id it names.
	Name(pools, c.Prefix, func(name string) bool {
		return owners[marks.Owner{ID: c.Config.OwnerID, Namespace: c.Namespace, Name: name}.Hash()]
	})
	return pools, skipped, nil
}

// admit applies the config's fence, and returns the namespace for the manifests.
func (c Cluster) admit() (string, error) {
	namespace, adopters := c.Namespace, c.Config.Allow.AdoptFrom
	switch {
	case namespace == "" && len(adopters) == 1:
		namespace = adopters[0]
	case namespace == "" && len(adopters) > 1:
		return "", fmt.Errorf("pass -n with one of the namespaces that may adopt pools through %s: %s", c.Config, strings.Join(adopters, ", "))
	case !slices.Contains(adopters, namespace):
		return "", fmt.Errorf("%s lets only the namespaces in spec.allow.adoptFrom see existing pools; add the one that is to hold them", c.Config)
	}
	return namespace, c.Config.Admit(namespace, c.ID)
}

func (c Cluster) pool(e pool.Exported, rules *driver.Rules) Pool {
	p := Pool{Namespace: c.Namespace, ID: e.Status.ID, Config: c.Config.Ref, Spec: e.Spec}
	if c.Region != c.Config.Region {
		p.Spec.Region = c.Region
	}
	maps.DeleteFunc(p.Spec.Tags, func(key, _ string) bool {
		return slices.ContainsFunc(c.Config.IgnoreTagPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	if p.Spec.Login == (model.Login{}) && rules.For(p.Spec).Refuses(model.FieldKeyPair) == "" {
		p.Notes = append(p.Notes, NoPassword)
	}
	if len(e.Unmodelled) > 0 {
		p.Notes = append(p.Notes, pool.SuccessorLoses(e.Unmodelled))
	}
	p.NoteFaults(rules)
	return p
}
