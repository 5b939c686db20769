package huawei

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// verifiedContexts leaves out "external", which is current on a cluster with a public address and verifies nothing.
var verifiedContexts = map[model.ClusterNetwork]string{model.NetworkPrivate: "internal", model.NetworkPublic: "externalTLSVerify"}

// certLife has both members, so that a region which knows only days issues for one day and not five years.
type certLife struct {
	Minutes int `json:"duration_minutes"`
	Days    int `json:"duration"`
}

func (d *adapter) Kubeconfig(ctx context.Context, clusterID string, network model.ClusterNetwork) (model.Secret, error) {
	const operation = "CreateKubernetesClusterCert"
	var config clientcmdv1.Config
	err := d.cce(ctx, call{
		operation: operation, method: http.MethodPost, body: certLife{Minutes: int(driver.KubeconfigLife / time.Minute), Days: 1},
		read: into(&config, func() bool { return len(config.Contexts) > 0 }),
	}, clusterID, "clustercert")
	if notFound(err) {
		return "", d.explainAbsence(ctx, clusterID, err)
	}
	if err != nil {
		return "", err
	}
	config.CurrentContext = verifiedContexts[network]
	if !slices.ContainsFunc(config.Contexts, func(c clientcmdv1.NamedContext) bool { return c.Name == config.CurrentContext }) {
		return "", refuse(driver.ErrRejected, operation, "the cluster's API server has no %s endpoint", strings.ToLower(string(network)))
	}
	kubeconfig, err := json.Marshal(config)
	return model.Secret(kubeconfig), err
}
