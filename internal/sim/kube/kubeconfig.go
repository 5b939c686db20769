package kube

import (
	"errors"
	"fmt"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/nodepools/provider-nodepool/internal/sim"
)

// UseKubeconfig makes the kubeconfigs of all the simulator's clusters lead where the file does.
func UseKubeconfig(clouds *sim.Sim, path string) error {
	config, err := clientcmd.BuildConfigFromFlags("", path)
	if err == nil && len(config.CertData) == 0 {
		err = errors.New("it has no inline client certificate, which is what both clouds hand out")
	}
	if err != nil {
		return fmt.Errorf("kubeconfig %s: %w", path, err)
	}
	clouds.SetAPIServers(func(string) sim.APIServer {
		return sim.APIServer{URL: config.Host, CA: config.CAData, ClientCert: config.CertData, ClientKey: config.KeyData}
	})
	return nil
}
