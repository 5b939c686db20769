// Package connect turns an object, its provider config and their Secrets into
// a Client and a Request. The controller and the CLI both go through it, so
// they mean the same by a manifest and keep to the same fences.
package connect

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/pkg/huawei"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/tencent"
)

// Source supplies configs and Secrets. Its results are not modified.
type Source interface {
	ClusterProviderConfig(ctx context.Context, name string) (*v1alpha1.ClusterProviderConfig, error)
	ProviderConfig(ctx context.Context, namespace, name string) (*v1alpha1.ProviderConfig, error)
	Secret(ctx context.Context, namespace, name string) (*corev1.Secret, error)
}

// Options are passed on to every Client and driver.
type Options struct {
	MaxAge    time.Duration
	Stagger   bool
	Transport http.RoundTripper
	OnCall    func(nodepool.Call)
	// NewDrainer makes a Drainer from a kubeconfig.
	NewDrainer func(kubeconfig []byte, settings nodepool.Drain) (nodepool.Drainer, error)
}

var clouds = map[nodepool.Cloud]struct {
	newDriver func(nodepool.Account) (nodepool.Driver, error)
	rules     func() *nodepool.Rules
}{
	nodepool.Tencent: {tencent.NewDriver, tencent.Rules},
	nodepool.Huawei:  {huawei.NewDriver, huawei.Rules},
}

// Rules returns a cloud's rules, which need no credentials.
func Rules(cloud nodepool.Cloud) (*nodepool.Rules, error) {
	if known, ok := clouds[cloud]; ok {
		return known.rules(), nil
	}
	return nil, fmt.Errorf("cloud: must be %s or %s, not %q", nodepool.Tencent, nodepool.Huawei, cloud)
}

// Connector keeps one Client for each set of credentials and region.
type Connector struct {
	source   Source
	options  Options
	clients  kept[login, *nodepool.Client]
	drainers kept[drainerKey, nodepool.Drainer]
}

// New returns a Connector that reads from the source.
func New(source Source, options Options) *Connector {
	idle := time.Hour + options.MaxAge
	return &Connector{
		source: source, options: options,
		clients:  kept[login, *nodepool.Client]{idle: idle},
		drainers: kept[drainerKey, nodepool.Drainer]{idle: idle},
	}
}

// Client returns the config's Client for the region, or for its own if that is
// empty. Changed keys give a new Client at once.
func (c *Connector) Client(ctx context.Context, config Config, region string) (*nodepool.Client, error) {
	l, err := c.login(ctx, config, region)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config, err)
	}
	client, err := c.clients.get(l, func() (*nodepool.Client, error) {
		if _, err := Rules(l.cloud); err != nil {
			return nil, err
		}
		account := l.account()
		account.Transport, account.OnCall = c.options.Transport, c.options.OnCall
		driver, err := clouds[l.cloud].newDriver(account)
		if err != nil {
			return nil, err
		}
		return nodepool.NewClient(driver, nodepool.Options{MaxAge: c.options.MaxAge, Stagger: c.options.Stagger}), nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config, err)
	}
	return client, nil
}

// kept holds values until they have been idle for long, as those of rotated keys will be.
type kept[K comparable, V any] struct {
	idle    time.Duration
	mu      sync.Mutex
	entries map[K]*entry[V]
	sweptAt time.Time
}

type entry[V any] struct {
	value  V
	usedAt time.Time
}

func (k *kept[K, V]) get(key K, build func() (V, error)) (V, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.sweptAt) > k.idle {
		maps.DeleteFunc(k.entries, func(_ K, e *entry[V]) bool { return time.Since(e.usedAt) > k.idle })
		k.sweptAt = time.Now()
	}
	e := k.entries[key]
	if e == nil {
		value, err := build()
		if err != nil {
			return value, err
		}
		if k.entries == nil {
			k.entries = map[K]*entry[V]{}
		}
		e = &entry[V]{value: value}
		k.entries[key] = e
	}
	e.usedAt = time.Now()
	return e.value, nil
}
