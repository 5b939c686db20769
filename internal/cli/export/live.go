package export

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/cli/fleet"
	"github.com/nodepools/provider-nodepool/internal/connect"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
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
	rules, err := connect.Rules(c.Config.Cloud)
	if err != nil {
		return nil, nil, err
	}
	client, err := connector.Client(ctx, c.Config, c.Region)
	if err != nil {
		return nil, nil, err
	}
	live, err := fleet.Retry(ctx, func() ([]nodepool.Exported, error) { return client.Export(ctx, c.ID) })
	if err != nil {
		return nil, nil, err
	}

	owners := map[string]bool{}
	for _, e := range live {
		if e.Status.Mark == "" {
			pools = append(pools, c.pool(e, rules))
			continue
		}
		hash, _, _ := strings.Cut(e.Status.Mark, "-")
		owners[hash] = true
		skipped = append(skipped, fmt.Sprintf("pool %s (%s) is skipped: it already has an owner, whose mark is %s", e.Spec.Name, e.Status.ID, e.Status.Mark))
	}
	// An object with an owner's name would be given that owner's pool, whatever id it names.
	Name(pools, c.Prefix, func(name string) bool {
		return owners[nodepool.Owner{ID: c.Config.OwnerID, Namespace: c.Namespace, Name: name}.Hash()]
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

func (c Cluster) pool(e nodepool.Exported, rules *nodepool.Rules) Pool {
	p := Pool{Namespace: c.Namespace, ID: e.Status.ID, Config: c.Config.Ref, Spec: e.Spec}
	if c.Region != c.Config.Region {
		p.Spec.Region = c.Region
	}
	maps.DeleteFunc(p.Spec.Tags, func(key, _ string) bool {
		return slices.ContainsFunc(c.Config.IgnoreTagPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	if p.Spec.Login == (nodepool.Login{}) && rules.For(p.Spec).Refuses(nodepool.FieldKeyPair) == "" {
		p.Notes = append(p.Notes, NoPassword)
	}
	p.NoteFaults(rules)
	return p
}
