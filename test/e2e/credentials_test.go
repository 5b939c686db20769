//go:build e2e

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"github.com/nodepools/provider-nodepool/internal/sim"
)

const (
	markerPassword = "Zq7-Wk3vNx9Rb2"
	markerScript   = "token-Hj4Yp8Dc5Fs1Ue6G"
)

var passwordManifest = `
{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: $site}, stringData: {password: ` + markerPassword + `}}
---` + strings.Replace(poolManifest, "keyPair: $keyPair", "passwordSecretRef: {name: login, key: password}", 1)

func TestARotatedSecretTakesEffect(t *testing.T) {
	onEachCloud(t, func(_ *testing.T, s *site) {
		id := s.createWeb()
		s.sim.RevokeKey(s.key.ID)
		s.awaitError("credentials refused")

		rotated := sim.Key{ID: s.key.ID + "-rotated", Secret: "rotated-secret"}
		s.sim.AddKey(rotated)
		s.useKey(rotated)
		s.check("the pool", equal(id, s.awaitReady("web", 2).Status.AtProvider.ID))
		s.wantWrites(s.CreateCall)
	})
}

func TestAnotherAccountsKeysDoNotProveAPoolGone(t *testing.T) {
	onEachCloud(t, func(_ *testing.T, s *site) {
		id := s.createWeb()
		s.useKey(s.sim.AddAccount())
		s.awaitError("account", "restore the earlier credentials")
		s.delete(s.web())
		deleted := s.web()
		s.await("a pass over the deleted object", func() error {
			return errors.Join(s.get(deleted), equal(deleted.Generation, deleted.Status.ObservedGeneration))
		})
		s.check("finalizers", equal([]string{managed.FinalizerName}, s.awaitError("restore the earlier credentials").Finalizers))
		s.wantPools(id)

		s.useKey(s.key)
		s.awaitGone(s.web())
		s.wantNothingBilling()
	})
}

func TestEchoedSecretsShowNowhere(t *testing.T) {
	onEachCloud(t, func(t *testing.T, s *site) {
		const token = "Mv2Tq9Lx4Bn7Kd3Pw8Rc"
		key := sim.Key{ID: "temporary-" + s.name, Secret: s.key.Secret, Token: token}
		s.sim.AddKey(key)
		s.sim.RevokeKey(s.key.ID) // The provider may still hold it, and could then not know the token for a secret.
		s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: $site, namespace: crossplane-system},
  stringData: {accessKeyID: ` + key.ID + `, secretAccessKey: ` + key.Secret + `, securityToken: ` + token + `}}`)
		script := "echo " + markerScript
		manifest := passwordManifest + "    scripts: {postInstall: " + script + "}\n"
		// An echo is cut short before it gets to the later secrets, so one fault quotes just them.
		quote := strings.Join([]string{key.Secret, token, markerPassword, script, base64.StdEncoding.EncodeToString([]byte(script))}, " ")

		var shown []string
		for i, fault := range []sim.Fault{{Kind: sim.EchoRequest}, {Kind: sim.VendorError, Code: "InvalidParameter", Message: "quoted: " + quote}} {
			s.sim.Intercept(func(call sim.Call) sim.Fault {
				if call.Write {
					return fault
				}
				return sim.Fault{}
			})
			// Only an edit has a refused create sent again at once.
			s.apply(manifest + fmt.Sprintf("    tags: {attempt: a%d}", i))
			want := []string{s.CreateCall, "(hidden)", strings.Split(fault.Message, " ")[0]}
			pool := s.awaitError(want...)
			s.awaitEvent("CannotCreateExternalResource", want...)
			shown = append(shown, encode(t, pool.Status), encode(t, pool.Annotations))
		}
		s.sim.Intercept(nil)
		s.apply(manifest)
		pool := s.awaitReady("web", 2)
		log := s.providerLog()
		s.check("the debug log", equal(true, strings.Contains(log, "quoted: (hidden)")))
		shown = append(shown, encode(t, pool.Status), encode(t, pool.Annotations), encode(t, s.events()), log)

		for line := range strings.Lines(strings.Join(shown, "\n")) {
			for _, marker := range []string{key.Secret, token, markerPassword, markerScript} {
				for _, form := range forms(marker) {
					if strings.Contains(line, form) {
						t.Fatalf("%q shows as %q in: %s", marker, form, line)
					}
				}
			}
		}
	})
}

func encode(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	return string(text)
}

// forms returns a marker, and how it looks at each offset inside a longer base64 text.
func forms(marker string) []string {
	found := []string{marker}
	for offset := range 3 {
		rest := marker[offset:]
		found = append(found, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
	}
	return found
}

// A recordingProxy notes the hosts that CONNECT asks for, and dials none of them.
type recordingProxy struct {
	*httptest.Server
	hosts sync.Map
}

func startProxy() *recordingProxy {
	p := &recordingProxy{}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			p.hosts.Store(r.Host, true)
		}
		w.WriteHeader(http.StatusBadGateway)
	}))
	return p
}

func TestHTTPSProxyIsHonoured(t *testing.T) {
	onEachCloud(t, func(_ *testing.T, s *site) {
		// Go keeps "localhost" from a proxy only in lower case. So this name is
		// proxied, and a call that ignored the proxy would still stay on loopback.
		host := strings.Replace(s.url, "http://127.0.0.1", "LOCALHOST", 1)
		s.patch(s.config(), `spec: {endpoint: "https://`+host+`"}`)
		s.apply(poolManifest)
		s.awaitError(http.StatusText(http.StatusBadGateway))
		_, asked := proxy.hosts.Load(host)
		s.check("the proxy was asked for "+host, equal(true, asked))
	})
}
