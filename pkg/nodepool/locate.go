package nodepool

import (
	"cmp"
	"fmt"
	"slices"
)

// holding is what an owner has in a cluster.
type holding struct {
	// pools are the owner's: the current one first, and any being deleted last.
	pools []Pool
	// unmarked means that the one pool does not carry the owner's mark yet.
	unmarked bool
}

// current returns the pool that the spec applies to, if there is one that is not being deleted.
func (h holding) current() (Pool, bool) {
	if len(h.pools) == 0 || h.pools[0].State == PoolDeleting {
		return Pool{}, false
	}
	return h.pools[0], true
}

func (h holding) lastGeneration() int {
	last := 0
	for _, pool := range h.pools {
		last = max(last, markOf(pool).generation)
	}
	return last
}

// checkCopies fails if two pools share a mark and not a name. A repeated create
// gives one name; another is a copy made in the console, whose nodes are not ours to destroy.
func (h holding) checkCopies() error {
	for i, pool := range h.pools {
		for _, twin := range h.pools[:i] {
			if markOf(twin) == markOf(pool) && twin.Spec.Name != pool.Spec.Name && pool.State != PoolDeleting {
				return fmt.Errorf("%w: pool %s has the mark of %s and looks like a copy of it; remove its label %s, or delete it, in the cloud",
					ErrConflict, pool.Status.ID, twin.Status.ID, OwnerLabel)
			}
		}
	}
	return nil
}

// locate finds the owner's pools, or the one pool that it may take on. With
// neither it returns nothing, or an error if a create would be wrong.
func (p *planner) locate() (holding, error) {
	if own := p.cluster.byOwner[p.hash]; len(own) > 0 {
		name := cmp.Or(p.req.Spec.Name, p.req.Owner.Name)
		rank := func(last bool) int {
			if last {
				return 1
			}
			return 0
		}
		return holding{pools: slices.SortedFunc(slices.Values(own), func(a, b Pool) int {
			return cmp.Or(
				cmp.Compare(rank(a.State == PoolDeleting), rank(b.State == PoolDeleting)),
				cmp.Compare(markOf(b).generation, markOf(a).generation),
				cmp.Compare(rank(a.Status.ID != p.record.PoolID), rank(b.Status.ID != p.record.PoolID)),
				cmp.Compare(rank(a.Spec.Name != name), rank(b.Spec.Name != name)),
				cmp.Compare(a.Status.ID, b.Status.ID),
			)
		})}, nil
	}

	recorded, listed := p.cluster.byID[p.record.PoolID]
	if listed && markOf(*recorded).hash == "" && p.record.Proof != "" && p.record.Proof == p.proof(recorded.Status.ID) {
		// It is ours, and someone took the mark off.
		return holding{pools: []Pool{*recorded}, unmarked: true}, nil
	}
	if p.req.Intent == Remove {
		return holding{}, nil
	}
	if p.req.AdoptID != "" || p.transferFrom() != "" {
		pool, err := p.named()
		if err != nil {
			return holding{}, err
		}
		if from := markOf(pool).hash; from != "" && len(p.cluster.byOwner[from]) > 1 && p.req.Intent == Ensure {
			return holding{}, fmt.Errorf("%w: the owner of pool %s has several pools; let its rollout finish first", ErrConflict, pool.Status.ID)
		}
		return holding{pools: []Pool{pool}, unmarked: true}, nil
	}
	if listed || p.record.Taken {
		p.plan.Record.Taken = p.record.Taken || markOf(*recorded).hash != ""
		return holding{}, fmt.Errorf("%w: pool %s no longer carries this object's mark; adopt or transfer it again, or delete the object",
			ErrConflict, p.record.PoolID)
	}
	return holding{}, nil
}

// transferFrom is the request's, until it has been served.
func (p *planner) transferFrom() string {
	if p.req.TransferFrom == p.record.Transferred {
		return ""
	}
	return p.req.TransferFrom
}

// named finds the pool that the request asks to adopt or to transfer.
func (p *planner) named() (Pool, error) {
	if p.req.Fenced {
		// The same answer for every id, so that a tenant learns nothing of others' pools.
		return Pool{}, fmt.Errorf("%w: namespace %q may use only pools that it created; the config's allow.adoptFrom does not list it",
			ErrConflict, p.req.Owner.Namespace)
	}
	if p.req.AdoptID == "" {
		for _, pool := range p.cluster.pools {
			if pool.Spec.Labels[OwnerLabel] == p.req.TransferFrom {
				return pool, nil
			}
		}
		return Pool{}, fmt.Errorf("%w: no pool of cluster %s has the mark %.64q", ErrNotFound, p.req.Spec.ClusterID, p.req.TransferFrom)
	}
	pool, listed := p.cluster.byID[p.req.AdoptID]
	if !listed {
		return Pool{}, fmt.Errorf("%w: cluster %s has no pool with the id %.64q; to create one, remove the external name",
			ErrNotFound, p.req.Spec.ClusterID, p.req.AdoptID)
	}
	if mark := pool.Spec.Labels[OwnerLabel]; mark != "" && mark != p.transferFrom() {
		return Pool{}, fmt.Errorf("%w: pool %s has another owner's mark, %s; to take it over, transfer from that mark", ErrConflict, pool.Status.ID, mark)
	}
	return *pool, nil
}

// checkName fails if a pool that is not the owner's has the name.
func (p *planner) checkName(name string) error {
	for _, pool := range p.cluster.byName[name] {
		if markOf(pool).hash != p.hash {
			return nameTaken(name)
		}
	}
	return nil
}

func nameTaken(name string) error {
	return fmt.Errorf("%w: the cluster has a pool named %q that is not this object's; choose another name, or adopt that pool by its id", ErrConflict, name)
}

func (p *planner) proof(poolID string) string {
	// The owner can read Request.Key and write the record, so only the account's key will do.
	if p.accountKey == nil {
		return ""
	}
	return seal(p.accountKey, "pool", p.hash, poolID)
}
