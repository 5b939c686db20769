// Package kube gives each simulated cluster just enough of the Kubernetes API
// to be drained: a Node for each server, no pods, and every right. Tests of a
// workload use a real API server instead.
package kube

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/nodepools/provider-nodepool/internal/selfsigned"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/control"
)

// Serve listens on a free loopback port until it is closed, and makes the simulator's kubeconfigs lead there.
func Serve(clouds *sim.Sim) (io.Closer, error) {
	cert, key, err := selfsigned.New("cloudsim", sim.APIServerDomain)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, err
	}
	clients := x509.NewCertPool()
	clients.AddCert(pair.Leaf)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	server := &http.Server{
		Handler: newHandler(clouds), ReadHeaderTimeout: 10 * time.Second, ErrorLog: log.New(io.Discard, "", 0),
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: clients, MinVersion: tls.VersionTLS13},
	}
	go server.ServeTLS(listener, "", "") //nolint:errcheck // It ends when it is closed.
	clouds.SetAPIServers(func(clusterID string) sim.APIServer {
		return sim.APIServer{URL: "https://" + listener.Addr().String() + "/" + clusterID, CA: cert, ClientCert: cert, ClientKey: key}
	})
	return server, nil
}

type handler struct {
	clouds *sim.Sim

	mu sync.Mutex
	// edits holds, by server, a patch with all that clients have changed on its Node.
	edits map[string][]byte
}

func newHandler(clouds *sim.Sim) http.Handler {
	h, mux := &handler{clouds: clouds, edits: map[string][]byte{}}, http.NewServeMux()
	route(mux, "GET /{cluster}/api/v1/nodes", h.listNodes)
	route(mux, "GET /{cluster}/api/v1/nodes/{name}", h.getNode)
	route(mux, "PATCH /{cluster}/api/v1/nodes/{name}", h.patchNode)
	route(mux, "GET /{cluster}/api/v1/pods", func(*http.Request) (corev1.PodList, error) { return corev1.PodList{}, nil })
	route(mux, "POST /{cluster}/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", func(*http.Request) (review authorizationv1.SelfSubjectAccessReview, _ error) {
		review.Status.Allowed = true
		return review, nil
	})
	return mux
}

func route[T any](mux *http.ServeMux, pattern string, answer func(*http.Request) (T, error)) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		reply, err := answer(r)
		if err == nil {
			_ = json.NewEncoder(w).Encode(reply) // A client that has left needs no answer.
			return
		}
		failure, ok := errors.AsType[*apierrors.StatusError](err)
		if !ok {
			failure = apierrors.NewBadRequest(err.Error())
		}
		failure.ErrStatus.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
		w.WriteHeader(int(failure.ErrStatus.Code))
		_ = json.NewEncoder(w).Encode(failure.ErrStatus)
	})
}

// joined returns the cluster's servers that have a Node, or only the one that the request names.
func (h *handler) joined(r *http.Request) (servers []control.Node) {
	for _, server := range control.NodesOf(h.clouds, r.PathValue("cluster")) {
		if name := r.PathValue("name"); server.State != sim.NodeCreating && (name == "" || name == server.Name) {
			servers = append(servers, server)
		}
	}
	return servers
}

// nodeOf returns a server's Node as JSON, before and after the clients' edits.
func (h *handler) nodeOf(server control.Node) (described, edited []byte, err error) {
	condition := Ready
	if server.State == sim.NodeFailed {
		condition = Unreachable
	}
	if described, err = json.Marshal(Describe(server, condition)); err != nil || h.edits[server.ID] == nil {
		return described, described, err
	}
	edited, err = strategicpatch.StrategicMergePatch(described, h.edits[server.ID], corev1.Node{})
	return described, edited, err
}

type nodeList struct {
	Items []json.RawMessage `json:"items"`
}

func (h *handler) listNodes(r *http.Request) (list nodeList, _ error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, server := range h.joined(r) {
		_, node, err := h.nodeOf(server)
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, node)
	}
	return list, nil
}

func (h *handler) getNode(r *http.Request) (json.RawMessage, error) {
	list, err := h.listNodes(r)
	if err != nil || len(list.Items) == 0 {
		return nil, cmp.Or(err, notFound(r))
	}
	return list.Items[0], nil
}

func (h *handler) patchNode(r *http.Request) (json.RawMessage, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	servers := h.joined(r)
	if len(servers) == 0 {
		return nil, notFound(r)
	}
	patch, readErr := io.ReadAll(r.Body)
	described, node, err := h.nodeOf(servers[0])
	if err = cmp.Or(readErr, err); err == nil {
		node, err = strategicpatch.StrategicMergePatch(node, patch, corev1.Node{})
	}
	if err == nil {
		h.edits[servers[0].ID], err = strategicpatch.CreateTwoWayMergePatch(described, node, corev1.Node{})
	}
	return node, err
}

func notFound(r *http.Request) error {
	return apierrors.NewNotFound(corev1.Resource("nodes"), r.PathValue("name"))
}
