package tke

import (
	"encoding/base64"
	"fmt"
	"net/url"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

type describeClusterEndpointsRequest struct {
	ClusterID string `json:"ClusterId" required:"true"`
}

type describeClusterEndpointsResponse struct {
	CertificationAuthority, ClusterDomain            string
	ClusterIntranetEndpoint, ClusterExternalEndpoint string
}

type describeClusterKubeconfigRequest struct {
	ClusterID  string `json:"ClusterId" required:"true"`
	IsExtranet bool
}

type describeClusterKubeconfigResponse struct{ Kubeconfig string }

func (c call) apiServer(cl *world.Cluster) (server world.APIServer, address *url.URL) {
	server = c.APIServerOf(cl.ID)
	address, _ = url.Parse(server.URL) // The simulator's own URL always parses.
	return server, address
}

func (c call) describeEndpoints(in describeClusterEndpointsRequest) (out describeClusterEndpointsResponse, err error) {
	cl, err := c.cluster(in.ClusterID, "ResourceNotFound")
	if err != nil {
		return out, err
	}
	server, address := c.apiServer(cl)
	out.CertificationAuthority, out.ClusterDomain = string(server.CA), world.APIServerDomain
	if !cl.NoPrivateEndpoint {
		out.ClusterIntranetEndpoint = address.Host
	}
	if cl.PublicEndpoint {
		out.ClusterExternalEndpoint = address.Host
	}
	return out, nil
}

const kubeconfigFormat = `apiVersion: v1
kind: Config
clusters:
- name: %[1]s
  cluster:
    certificate-authority-data: %[3]s
    server: %[2]s
contexts:
- name: %[1]s-context-default
  context:
    cluster: %[1]s
    user: "%[6]s"
current-context: %[1]s-context-default
preferences: {}
users:
- name: "%[6]s"
  user:
    client-certificate-data: %[4]s
    client-key-data: %[5]s
`

// describeKubeconfig names a domain that does not resolve, and succeeds even if the cluster has no such endpoint.
func (c call) describeKubeconfig(in describeClusterKubeconfigRequest) (out describeClusterKubeconfigResponse, err error) {
	cl, err := c.cluster(in.ClusterID, "ResourceNotFound")
	if err != nil {
		return out, err
	}
	server, address := c.apiServer(cl)
	address.Host = world.APIServerDomain
	encode := base64.StdEncoding.EncodeToString
	out.Kubeconfig = fmt.Sprintf(kubeconfigFormat, cl.ID, address, encode(server.CA), encode(server.ClientCert), encode(server.ClientKey), c.key.Account)
	return out, nil
}
