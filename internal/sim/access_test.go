package sim_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
)

const (
	huaweiKeys   = "/v3.0/OS-CREDENTIAL/securitytokens"
	huaweiDenied = "APIGW.0301"
)

func (u user) listTKE() result { return u.tencent("tke", "DescribeClusterNodePools", inCluster) }
func (u user) listCCE() result { return u.huawei("GET", cceCluster+"/nodepools", "") }

// before has change done to each request after it was signed.
func (u *user) before(change func(*http.Request)) {
	u.via = transportFunc(func(r *http.Request) (*http.Response, error) {
		change(r)
		return u.RoundTrip(r)
	})
}

// delayed holds each signed request back, past the SDK's own deadline.
func delayed(d time.Duration) func(*user) {
	return func(u *user) {
		u.before(func(r *http.Request) {
			time.Sleep(d)
			*r = *r.WithContext(u.ctx)
		})
	}
}

func TestAuthentication(t *testing.T) {
	temporary := sim.Key{ID: "temp", Secret: "s", Token: "t"}
	cases := map[string]struct {
		setUp           func(*user)
		tencent, huawei string
	}{
		"WrongSecret":       {func(u *user) { u.key.Secret += "\n" }, "AuthFailure.SignatureFailure", huaweiDenied},
		"RevokedKey":        {func(u *user) { u.RevokeKey(sim.AccessKey) }, "AuthFailure.SecretIdNotFound", huaweiDenied},
		"Unsigned":          {func(u *user) { u.key = sim.Key{} }, "AuthFailure.InvalidAuthorization", huaweiDenied},
		"Token":             {func(u *user) { u.AddKey(temporary); u.key = temporary }, "", ""},
		"TokenLeftOut":      {func(u *user) { u.AddKey(temporary); u.key = sim.Key{ID: "temp", Secret: "s"} }, "AuthFailure.TokenFailure", huaweiDenied},
		"OtherAccount":      {func(u *user) { u.key = u.AddAccount() }, "ResourceNotFound.ClusterNotFound", huaweiDenied},
		"SixMinutesOld":     {delayed(6 * time.Minute), "AuthFailure.SignatureExpire", ""},
		"SixteenMinutesOld": {delayed(16 * time.Minute), "AuthFailure.SignatureExpire", huaweiDenied},
		"BodyChanged": {func(u *user) {
			u.before(func(r *http.Request) { r.Body = io.NopCloser(strings.NewReader(inCluster + " ")) })
		}, "AuthFailure.SignatureFailure", huaweiDenied},
		"HostChanged": {func(u *user) { u.before(func(r *http.Request) { r.Host = "127.0.0.1:2" }) }, "AuthFailure.SignatureFailure", ""},
	}
	for name, tc := range cases {
		misuse(t, name, func(_ *testing.T, u user) {
			tc.setUp(&u)
			u.listTKE().is(tc.tencent)
			u.listCCE().is(tc.huawei)
		})
	}
}

func (u user) tencentKey(action, members string) sim.Key {
	r := u.tencent("sts", action, `{"RoleSessionName":"test","DurationSeconds":900,`+members+`}`).ok()
	return sim.Key{ID: r.at("Credentials.TmpSecretId"), Secret: r.at("Credentials.TmpSecretKey"), Token: r.at("Credentials.Token")}
}

func (u user) huaweiKey(identity string) sim.Key {
	r := u.huawei("POST", huaweiKeys, `{"auth":{"identity":`+identity+`}}`).ok()
	return sim.Key{ID: r.at("credential.access"), Secret: r.at("credential.secret"), Token: r.at("credential.securitytoken")}
}

var temporaryKeys = map[string]func(user) sim.Key{
	"Role": func(u user) sim.Key {
		u.key = u.AddAccount()
		u.tencent("sts", "AssumeRole", `{"RoleSessionName":"test","RoleArn":"`+sim.TencentGuardedRoleARN+`"}`).is("UnauthorizedOperation")
		return u.tencentKey("AssumeRole", `"RoleArn":"`+sim.TencentGuardedRoleARN+`","ExternalId":"`+sim.TencentExternalID+`"`)
	},
	"TencentOIDC": func(u user) sim.Key {
		u.key = sim.Key{}
		return u.tencentKey("AssumeRoleWithWebIdentity", `"RoleArn":"`+sim.TencentRoleARN+`","ProviderId":"demo-oidc","WebIdentityToken":"demo-oidc-token-2"`)
	},
	"Agency": func(u user) sim.Key {
		return u.huaweiKey(`{"methods":["assume_role"],"assume_role":{"agency_name":"nodepool","domain_name":"demo"}}`)
	},
	"HuaweiOIDC": func(u user) sim.Key {
		const exchange = "/v3.0/OS-AUTH/id-token/tokens"
		u.key, u.header = sim.Key{}, map[string]string{"X-Idp-Id": sim.OIDCProvider}
		u.huawei("POST", exchange, `{"auth":{"id_token":{"id":"other"}}}`).is("IAM.0001")
		u.huawei("POST", huaweiKeys, `{"auth":{"identity":{"methods":["token"]}}}`).is("IAM.0001")
		u.header["X-Auth-Token"] = u.huawei("POST", exchange, `{"auth":{"id_token":{"id":"demo-oidc-token"}}}`).ok().header.Get("X-Subject-Token")
		return u.huaweiKey(`{"methods":["token"]}`)
	},
}

func TestTemporaryKeysExpire(t *testing.T) {
	for name, issue := range temporaryKeys {
		scenario(t, name, sim.Options{}, func(_ *testing.T, u user) {
			u.key = issue(u)
			time.Sleep(14 * time.Minute)
			u.tencent("sts", "GetCallerIdentity", `{}`).has("AccountId", sim.Account, "Type", "CAMRole")
			u.listCCE().ok()
			time.Sleep(time.Minute)
			u.listTKE().is("AuthFailure.TokenFailure")
			u.listCCE().is(huaweiDenied)
		})
	}
}

func TestLogHoldsNoSecret(t *testing.T) {
	var log strings.Builder
	scenario(t, "Traffic", sim.Options{Log: &log}, func(t *testing.T, u user) {
		secrets := []string{sim.SecretKey, sim.OIDCToken, "Example@123", cceHash}
		for _, issue := range temporaryKeys {
			k := issue(u)
			secrets = append(secrets, k.ID, k.Secret, k.Token)
		}
		u.Intercept(sim.Once("CreateClusterNodePool", sim.Fault{Kind: sim.EchoRequest}))
		withPassword := tkeEdit{launch: []string{`"KeyIds":["skey-00000001"]`, `"Password":"Example@123"`}}
		equal(t, "echoed", strings.Contains(string(u.createTKE(withPassword).body), "Example@123"), true)
		u.readyTKE(withPassword)
		u.readyCCE(`"sshKey":"kp"`, `"userPassword":{"password":"`+cceHash+`"}`)
		equal(t, "lines", strings.Count(log.String(), "\n"), len(u.Calls()))
		for _, secret := range secrets {
			equal(t, "log holds "+secret, strings.Contains(log.String(), secret), false)
		}
	})
}

func TestRateLimits(t *testing.T) {
	scenario(t, "Documented", sim.Options{RateLimits: true}, func(t *testing.T, u user) {
		for range 20 {
			u.listTKE().ok()
		}
		u.listTKE().is("RequestLimitExceeded")
		u.tencent("tke", "DescribeClusters", `{}`).ok()
		for range 10 {
			u.huawei("DELETE", ccePath, "").is("CCE.01404001")
		}
		time.Sleep(time.Second)
		u.listTKE().ok()
		equal(t, "Retry-After", u.createCCE().is("APIGW.0308").header.Get("Retry-After"), "59.000")
		time.Sleep(59 * time.Second)
		u.createCCE().ok()
	})
	scenario(t, "SetForEachAccount", sim.Options{}, func(_ *testing.T, u user) {
		u.SetRateLimit(1)
		u.listTKE().ok()
		u.listTKE().is("RequestLimitExceeded")
		u.key = u.AddAccount()
		u.listTKE().is("ResourceNotFound.ClusterNotFound")
	})
}
