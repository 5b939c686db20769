package world

// APIServerDomain is the name that TKE's kubeconfigs give. It never resolves, and an API server's certificate must have it.
const APIServerDomain = "cluster.invalid"

// An APIServer is the Kubernetes API that a cluster's kubeconfigs lead to. The certificates and the key are PEM.
type APIServer struct {
	URL                       string
	CA, ClientCert, ClientKey []byte
}

// NoAPIServer is for a world without Kubernetes. Nothing listens at its address.
func NoAPIServer(clusterID string) APIServer {
	return APIServer{URL: "https://127.0.0.1:1/" + clusterID}
}
