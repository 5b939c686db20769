package connect

import (
	"context"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
)

// KubeSource reads configs and Secrets from an API server. It holds only the
// Secrets that are asked for, and only briefly; a watch would hold them all.
type KubeSource struct {
	reader    client.Reader
	secretAge time.Duration
	reading   singleflight.Group

	mu      sync.Mutex
	secrets map[client.ObjectKey]readSecret
	sweptAt time.Time
}

type readSecret struct {
	secret *corev1.Secret
	at     time.Time
}

// NewKubeSource returns a source that reads a Secret again after secretAge.
func NewKubeSource(reader client.Reader, secretAge time.Duration) *KubeSource {
	return &KubeSource{reader: reader, secretAge: secretAge, secrets: map[client.ObjectKey]readSecret{}}
}

// ClusterProviderConfig implements Source.
func (s *KubeSource) ClusterProviderConfig(ctx context.Context, name string) (*v1alpha1.ClusterProviderConfig, error) {
	config := &v1alpha1.ClusterProviderConfig{}
	return config, s.reader.Get(ctx, client.ObjectKey{Name: name}, config)
}

// ProviderConfig implements Source.
func (s *KubeSource) ProviderConfig(ctx context.Context, namespace, name string) (*v1alpha1.ProviderConfig, error) {
	config := &v1alpha1.ProviderConfig{}
	return config, s.reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, config)
}

// Secret implements Source.
func (s *KubeSource) Secret(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	key := client.ObjectKey{Namespace: namespace, Name: name}
	// A cluster's pools come due together, and would each read the Secret.
	secret, err, _ := s.reading.Do(key.String(), func() (any, error) { return s.secret(ctx, key) })
	return secret.(*corev1.Secret), err
}

func (s *KubeSource) secret(ctx context.Context, key client.ObjectKey) (*corev1.Secret, error) {
	s.mu.Lock()
	read := s.secrets[key]
	s.mu.Unlock()
	if time.Since(read.at) < s.secretAge {
		return read.secret, nil
	}

	whole := &corev1.Secret{}
	if err := s.reader.Get(ctx, key, whole); err != nil {
		return nil, err
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{UID: whole.UID}, Data: whole.Data}
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.sweptAt) > s.secretAge {
		maps.DeleteFunc(s.secrets, func(_ client.ObjectKey, r readSecret) bool { return time.Since(r.at) > s.secretAge })
		s.sweptAt = time.Now()
	}
	s.secrets[key] = readSecret{secret, time.Now()}
	return secret, nil
}
