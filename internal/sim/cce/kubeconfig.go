package cce

import (
	"errors"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const issueCert = "CreateKubernetesClusterCert"

type clusterCertDuration struct {
	Duration        *int    `json:"duration"`
	DurationMinutes *int    `json:"duration_minutes"`
	ExpireAt        *string `json:"expire_at"`
}

type kubeconfig struct {
	Kind           string         `json:"kind"`
	APIVersion     string         `json:"apiVersion"`
	Preferences    struct{}       `json:"preferences"`
	Clusters       []namedCluster `json:"clusters"`
	Users          []namedUser    `json:"users"`
	Contexts       []namedContext `json:"contexts"`
	CurrentContext string         `json:"current-context"`
}

type namedCluster struct {
	Name    string      `json:"name"`
	Cluster clusterCert `json:"cluster"`
}

type clusterCert struct {
	Server   string `json:"server"`
	CA       []byte `json:"certificate-authority-data,omitempty"`
	Insecure bool   `json:"insecure-skip-tls-verify,omitempty"`
}

type namedUser struct {
	Name string   `json:"name"`
	User userCert `json:"user"`
}

type userCert struct {
	Cert []byte `json:"client-certificate-data"`
	Key  []byte `json:"client-key-data"`
}

type namedContext struct {
	Name    string      `json:"name"`
	Context contextRefs `json:"context"`
}

type contextRefs struct {
	Cluster string `json:"cluster"`
	User    string `json:"user"`
}

func (in clusterCertDuration) check() error {
	switch days := world.Value(in.Duration); {
	case in.ExpireAt != nil:
		return nil
	case in.DurationMinutes != nil:
		return world.Between("duration_minutes", *in.DurationMinutes, 15, 2630880)
	case in.Duration == nil:
		return errors.New("one of duration, duration_minutes and expire_at is required")
	case days == -1:
		return nil
	default:
		return world.Between("duration", days, 1, 1827)
	}
}

// issueCert makes the unverified context the current one if the cluster has a public address.
func (c call) issueCert(in clusterCertDuration) (kubeconfig, error) {
	const user = "user"
	server := c.APIServerOf(c.cluster.ID)
	out := kubeconfig{Kind: "Config", APIVersion: "v1", Users: []namedUser{{user, userCert{server.ClientCert, server.ClientKey}}}}
	add := func(context, cluster string, cert clusterCert) {
		out.Clusters = append(out.Clusters, namedCluster{cluster, cert})
		out.Contexts = append(out.Contexts, namedContext{context, contextRefs{cluster, user}})
		out.CurrentContext = context
	}
	verified := clusterCert{Server: server.URL, CA: server.CA}
	add("internal", "internalCluster", verified)
	if c.cluster.PublicEndpoint {
		add("externalTLSVerify", "externalClusterTLSVerify", verified)
		add("external", "externalCluster", clusterCert{Server: server.URL, Insecure: true})
	}
	return out, in.check()
}
