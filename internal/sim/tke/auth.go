package tke

import (
	"cmp"
	"crypto/hmac"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// The roles of the seeded account.
const (
	RoleARN        = "qcs::cam::uin/" + world.SeedAccount + ":roleName/" + world.Role
	GuardedRoleARN = RoleARN + "-guarded"
	ExternalID     = "demo-external-id"
)

const (
	maxClockSkew   = 5 * time.Minute
	defaultSession = 7200
	maxSession     = 43200
	roleID         = "4611686018427397919"
)

var (
	authorizationHeader = regexp.MustCompile(`^TC3-HMAC-SHA256 Credential=([^/]+)/([^/]+)/([^/]+)/tc3_request, ?SignedHeaders=([a-z0-9;-]+), ?Signature=([0-9a-f]+)$`)
	sessionName         = regexp.MustCompile(`^[\w+=,.@-]{2,128}$`)
)

type authorization struct{ keyID, date, service, headers, signature string }

// parseAuthorization returns the zero value for a header that is malformed.
func parseAuthorization(r world.Request) authorization {
	m := authorizationHeader.FindStringSubmatch(r.Header.Get("Authorization"))
	if m == nil {
		return authorization{}
	}
	return authorization{m[1], m[2], m[3], m[4], m[5]}
}

func (s *Service) authenticate(r world.Request, a authorization) (world.Key, error) {
	key, known := s.w.Keys[a.keyID]
	signed := strings.Split(a.headers, ";")
	seconds, err := strconv.ParseInt(r.Header.Get("X-TC-Timestamp"), 10, 64)
	at := time.Unix(seconds, 0).UTC()
	switch {
	case !slices.Contains(signed, "host") || !slices.Contains(signed, "content-type"):
		return key, refuse("AuthFailure.InvalidAuthorization", "the Authorization header is malformed")
	case err != nil:
		return key, refuse("MissingParameter", "the request is missing the required parameter Timestamp")
	case s.w.Now.Sub(at).Abs() > maxClockSkew:
		return key, refuse("AuthFailure.SignatureExpire", "the signature has expired")
	case !known:
		return key, refuse("AuthFailure.SecretIdNotFound", "the SecretId is not found")
	case a.date != at.Format(time.DateOnly) || !hmac.Equal([]byte(a.signature), []byte(sign(r, a, key.Secret))):
		return key, refuse("AuthFailure.SignatureFailure", "the provided credentials could not be validated; check the signature")
	case !s.w.TokenValid(key, r.Header.Get("X-TC-Token")):
		return key, refuse("AuthFailure.TokenFailure", "the token is wrong or has expired")
	}
	return key, nil
}

func sign(r world.Request, a authorization, secret string) string {
	canonical := []byte("POST\n/\n\n")
	for name := range strings.SplitSeq(a.headers, ";") {
		canonical = fmt.Appendf(canonical, "%s:%s\n", name, strings.ToLower(strings.TrimSpace(r.SignedValue(name))))
	}
	canonical = fmt.Appendf(canonical, "\n%s\n%s", a.headers, world.Digest(r.Payload))
	text := fmt.Sprintf("TC3-HMAC-SHA256\n%s\n%s/%s/tc3_request\n%s", r.Header.Get("X-TC-Timestamp"), a.date, a.service, world.Digest(canonical))
	mac := []byte("TC3" + secret)
	for _, part := range []string{a.date, a.service, "tc3_request", text} {
		mac = world.MAC(mac, part)
	}
	return hex.EncodeToString(mac)
}

func (c call) callerIdentity(getCallerIdentityRequest) (getCallerIdentityResponse, error) {
	account := c.key.Account
	out := getCallerIdentityResponse{
		AccountID: account, PrincipalID: account, UserID: account,
		Type: "CAMUser", Arn: "qcs::cam:" + account + ":uin/" + account,
	}
	if c.key.Session != "" {
		out.Type, out.UserID, out.Arn = "CAMRole", roleID+":"+c.key.Session, "qcs::sts:"+account+":assumed-role/"+roleID
	}
	return out, nil
}

func (c call) assumeRole(in assumeRoleRequest) (assumeRoleResponse, error) {
	if in.RoleArn == GuardedRoleARN && in.ExternalID != ExternalID {
		return assumeRoleResponse{}, refuse("UnauthorizedOperation", "the role's trust policy needs another ExternalId")
	}
	return c.startSession(in.RoleArn, in.RoleSessionName, in.DurationSeconds)
}

func (c call) assumeRoleWithWebIdentity(in assumeRoleWithWebIdentityRequest) (assumeRoleResponse, error) {
	if !world.TrustsIDToken(in.ProviderID, in.WebIdentityToken) || in.RoleArn == GuardedRoleARN {
		return assumeRoleResponse{}, refuse("InvalidParameter.WebIdentityTokenError", "the role does not trust this provider and token")
	}
	return c.startSession(in.RoleArn, in.RoleSessionName, in.DurationSeconds)
}

func (c call) startSession(arn, name string, duration *int) (assumeRoleResponse, error) {
	seconds := cmp.Or(world.Value(duration), defaultSession)
	err := world.First(
		coded("ResourceNotFound.RoleNotFound", world.Require(arn == RoleARN || arn == GuardedRoleARN, "the role %q does not exist", arn)),
		coded("InvalidParameter.ParamError", world.Require(sessionName.MatchString(name), "RoleSessionName %q is invalid", name)),
		coded("InvalidParameter.OverTimeError", world.Between("DurationSeconds", seconds, 1, maxSession)),
	)
	if err != nil {
		return assumeRoleResponse{}, err
	}
	k := c.IssueKey(world.SeedAccount, name, time.Duration(seconds)*time.Second)
	return assumeRoleResponse{
		Credentials: &credentials{TmpSecretID: k.ID, TmpSecretKey: k.Secret, Token: k.Token},
		Expiration:  timestamp(k.Expires), ExpiredTime: int(k.Expires.Unix()),
	}, nil
}

// timestamp formats a time as Tencent does: in UTC, to the second.
func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
