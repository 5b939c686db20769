package plane

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/util/keyutil"
)

// keys is a folder with one self-signed certificate for 127.0.0.1, laid out as
// Crossplane and its functions expect. The programs of a cluster all run as
// one user, so that certificate is the CA, every server and every client.
type keys string

func (k keys) caFile() string   { return filepath.Join(string(k), "ca.crt") }
func (k keys) certFile() string { return filepath.Join(string(k), "tls.crt") }
func (k keys) keyFile() string  { return filepath.Join(string(k), "tls.key") }

// generate fills the folder and returns the certificate as PEM.
func (k keys) generate() ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "local control plane"},
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().AddDate(1, 0, 0),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return nil, err
	}
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	return certPEM, errors.Join(
		keyutil.WriteKey(k.keyFile(), keyPEM),
		os.WriteFile(k.certFile(), certPEM, 0o600),
		os.WriteFile(k.caFile(), certPEM, 0o600),
	)
}
