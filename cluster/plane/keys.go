package plane

import (
	"errors"
	"os"
	"path/filepath"

	"k8s.io/client-go/util/keyutil"

	"github.com/nodepools/provider-nodepool/internal/selfsigned"
	"github.com/nodepools/provider-nodepool/internal/sim"
)

// CertificateUser is who the cluster's certificate is to its API server. It has only the rights that it is given.
const CertificateUser = "cloud-user"

// keys is a folder with one self-signed certificate for 127.0.0.1, laid out as
// Crossplane and its functions expect. The programs of a cluster all run as
// one user, so that certificate is the CA, every server and every client.
type keys string

func (k keys) caFile() string   { return filepath.Join(string(k), "ca.crt") }
func (k keys) certFile() string { return filepath.Join(string(k), "tls.crt") }
func (k keys) keyFile() string  { return filepath.Join(string(k), "tls.key") }

// generate fills the folder and returns the certificate as PEM.
func (k keys) generate() ([]byte, error) {
	certPEM, keyPEM, err := selfsigned.New(CertificateUser, sim.APIServerDomain)
	if err != nil {
		return nil, err
	}
	return certPEM, errors.Join(
		keyutil.WriteKey(k.keyFile(), keyPEM),
		os.WriteFile(k.certFile(), certPEM, 0o600),
		os.WriteFile(k.caFile(), certPEM, 0o600),
	)
}
