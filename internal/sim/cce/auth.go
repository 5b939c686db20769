package cce

import (
	"cmp"
	"crypto/hmac"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// The seeded account, as IAM knows it.
const (
	Project    = "0123456789abcdef0123456789abcdef"
	DomainID   = domainPrefix + world.SeedAccount
	DomainName = "demo"
)

const (
	domainPrefix  = "dddddddddddddddddddd"
	maxClockSkew  = 15 * time.Minute
	tokenLifetime = 24 * time.Hour
	minKeySeconds = 900
	maxKeySeconds = 86400
	iamTime       = "2006-01-02T15:04:05.000000Z"
)

var (
	regions             = []string{Region, "cn-east-3", "cn-south-1", "ap-southeast-3", "eu-west-101"}
	authorizationHeader = regexp.MustCompile(`^SDK-HMAC-SHA256 Access=([^,]+), ?SignedHeaders=([a-z0-9;_-]+), ?Signature=([0-9a-f]+)$`)
)

func projectOf(account, region string) string {
	if account == world.SeedAccount && region == Region {
		return Project
	}
	return fmt.Sprintf("%020d%s", slices.Index(regions, region), account)
}

// regionOf returns the region of one of an account's projects, or "".
func regionOf(account, project string) string {
	for _, region := range regions {
		if projectOf(account, region) == project {
			return region
		}
	}
	return ""
}

func unauthenticated(why string) error {
	return refuse("APIGW.0301", "Incorrect IAM authentication information: %s", why)
}

func (c call) authenticate() (world.Key, error) {
	h := c.request.Header
	m := authorizationHeader.FindStringSubmatch(h.Get("Authorization"))
	if m == nil {
		return world.Key{}, unauthenticated("the Authorization header is missing or malformed")
	}
	key, known := c.Keys[m[1]]
	at, err := time.Parse("20060102T150405Z", h.Get("X-Sdk-Date"))
	switch {
	case err != nil || !slices.Contains(strings.Split(m[2], ";"), "x-sdk-date"):
		return key, unauthenticated("X-Sdk-Date is missing, malformed or unsigned")
	case c.Now.Sub(at).Abs() > maxClockSkew:
		return key, unauthenticated("the signature has expired")
	case !known:
		return key, unauthenticated("the access key does not exist")
	case !hmac.Equal([]byte(m[3]), []byte(sign(c.request, m[2], key.Secret))):
		return key, unauthenticated("verify aksk signature fail")
	case !c.TokenValid(key, h.Get("X-Security-Token")):
		return key, unauthenticated("the security token is wrong or has expired")
	}
	return key, nil
}

func sign(r world.Request, signedHeaders, secret string) string {
	strict := strings.NewReplacer("+", "%20") // Queries and paths both spell a space so.
	path := strings.ReplaceAll(strict.Replace(url.QueryEscape(strings.TrimSuffix(r.URL.Path, "/"))), "%2F", "/") + "/"
	query := r.URL.Query()
	for _, values := range query {
		slices.Sort(values)
	}
	canonical := fmt.Appendf(nil, "%s\n%s\n%s\n", r.Method, path, strict.Replace(query.Encode()))
	for name := range strings.SplitSeq(signedHeaders, ";") {
		canonical = fmt.Appendf(canonical, "%s:%s\n", name, strings.TrimSpace(r.SignedValue(name)))
	}
	canonical = fmt.Appendf(canonical, "\n%s\n%s", signedHeaders, cmp.Or(r.Header.Get("X-Sdk-Content-Sha256"), world.Digest(r.Payload)))
	return hex.EncodeToString(world.MAC([]byte(secret), "SDK-HMAC-SHA256\n"+r.Header.Get("X-Sdk-Date")+"\n"+world.Digest(canonical)))
}

func (c call) listProjects() (keystoneListProjectsResponse, error) {
	out := keystoneListProjectsResponse{Projects: []projectResult{}}
	domain := domainPrefix + c.key.Account
	for _, region := range regions {
		if cmp.Or(c.query.Get("name"), region) == region {
			out.Projects = append(out.Projects, projectResult{ID: projectOf(c.key.Account, region), Name: region, DomainID: domain, ParentID: domain, Enabled: true})
		}
	}
	return out, nil
}

type keyRequest struct {
	Auth struct {
		Identity struct {
			Methods    []string
			AssumeRole struct {
				AgencyName string `json:"agency_name"`
				DomainID   string `json:"domain_id"`
				DomainName string `json:"domain_name"`
				Seconds    int    `json:"duration_seconds"`
			} `json:"assume_role"`
			Token struct {
				ID      string
				Seconds int `json:"duration_seconds"`
			}
		}
	}
}

func asksByToken(body []byte) bool {
	var in keyRequest
	return json.Unmarshal(body, &in) == nil && slices.Equal(in.Auth.Identity.Methods, []string{"token"})
}

func (c call) issueKey(in keyRequest) (out createTemporaryAccessKeyByAgencyResponse, err error) {
	identity := in.Auth.Identity
	role := identity.AssumeRole
	switch strings.Join(identity.Methods, ",") {
	case "token":
		if !c.Now.Before(c.service.idTokens[cmp.Or(c.request.Header.Get("X-Auth-Token"), identity.Token.ID)]) {
			return out, refuse("IAM.0001", "the token is wrong or has expired")
		}
	case "assume_role":
		if c.Alternate && c.request.Header.Get("X-Domain-Id") != domainPrefix+c.key.Account {
			return out, unauthenticated("X-Domain-Id is not the caller's domain")
		}
		if role.AgencyName != world.Role || role.DomainID != DomainID && role.DomainName != DomainName {
			return out, refuse("IAM.0003", "the agency %q does not exist in that domain", role.AgencyName)
		}
	default:
		return out, refuse("IAM.0011", "methods must be assume_role or token")
	}
	seconds := cmp.Or(role.Seconds, identity.Token.Seconds, minKeySeconds)
	if err := coded("IAM.0011", world.Between("duration_seconds", seconds, minKeySeconds, maxKeySeconds)); err != nil {
		return out, err
	}
	k := c.IssueKey(world.SeedAccount, world.Role, time.Duration(seconds)*time.Second)
	out.Credential = &credential{Access: k.ID, Secret: k.Secret, Securitytoken: k.Token, ExpiresAt: k.Expires.UTC().Format(iamTime)}
	return out, nil
}

type idTokenRequest struct {
	Auth struct {
		IDToken struct{ ID string } `json:"id_token"`
		Scope   struct{ Project *named }
	}
}

type named struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type idTokenResponse struct {
	Token struct {
		ExpiresAt string   `json:"expires_at"`
		IssuedAt  string   `json:"issued_at"`
		Methods   []string `json:"methods"`
		Project   *named   `json:"project,omitempty"`
		User      struct {
			Domain named `json:"domain"`
		} `json:"user"`
	} `json:"token"`
}

func (c call) exchangeIDToken(in idTokenRequest) (out idTokenResponse, err error) {
	if !world.TrustsIDToken(c.request.Header.Get("X-Idp-Id"), in.Auth.IDToken.ID) {
		return out, refuse("IAM.0001", "the identity provider or its token is not trusted")
	}
	if scope := in.Auth.Scope.Project; scope != nil {
		region := cmp.Or(regionOf(world.SeedAccount, scope.ID), scope.Name)
		if !slices.Contains(regions, region) {
			return out, refuse("IAM.0001", "the project in the scope does not exist")
		}
		out.Token.Project = &named{projectOf(world.SeedAccount, region), region}
	}
	token, expires := fmt.Sprintf("subject-token-%08d", c.Next("token")), c.Now.Add(tokenLifetime)
	c.service.idTokens[token] = expires
	c.header.Set("X-Subject-Token", token)
	out.Token.IssuedAt, out.Token.ExpiresAt = c.Now.UTC().Format(iamTime), expires.UTC().Format(iamTime)
	out.Token.Methods, out.Token.User.Domain = []string{"mapped"}, named{DomainID, DomainName}
	return out, nil
}
