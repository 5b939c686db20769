package cce

import (
	"net/http"
	"path"
	"slices"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// These reads serve only to look ids up, so their replies hold little else.

type identified struct {
	ID string `json:"id"`
}

type showSubnetResponse struct {
	Subnet identified `json:"subnet"`
}

type showSecurityGroupResponse struct {
	SecurityGroup identified `json:"security_group"`
}

type showKeypairResponse struct {
	Keypair struct {
		Name string `json:"name"`
	} `json:"keypair"`
}

// owned returns the id that ends the path, if it is one of the seeded ones and the caller's.
func (c call) owned(notFoundCode string, seeded ...string) (string, error) {
	id := path.Base(c.request.URL.Path)
	if c.region != Region || c.key.Account != world.SeedAccount || !slices.Contains(seeded, id) {
		return "", &world.Error{Status: http.StatusNotFound, Code: notFoundCode, Message: id + " could not be found"}
	}
	return id, nil
}

func (c call) showSubnet() (out showSubnetResponse, err error) {
	out.Subnet.ID, err = c.owned("VPC.0202", Subnet, Subnet2)
	return out, err
}

func (c call) showSecurityGroup() (out showSecurityGroupResponse, err error) {
	out.SecurityGroup.ID, err = c.owned("VPC.0603", SecurityGroup, SecurityGroup2)
	return out, err
}

func (c call) showKeypair() (out showKeypairResponse, err error) {
	out.Keypair.Name, err = c.owned("itemNotFound", KeyPair, KeyPair2)
	return out, err
}
