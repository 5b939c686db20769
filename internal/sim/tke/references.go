package tke

import (
	"slices"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// These listings serve only to look ids up, so their rows hold little else.

type describeSecurityGroupsRequest struct {
	SecurityGroupIDs []string `json:"SecurityGroupIds"`
}

type securityGroup struct {
	SecurityGroupID string `json:"SecurityGroupId"`
}

type describeSecurityGroupsResponse struct {
	SecurityGroupSet []securityGroup
	TotalCount       int
}

type describeKeyPairsRequest struct {
	KeyIDs []string `json:"KeyIds"`
}

type keyPair struct {
	KeyID string `json:"KeyId"`
}

type describeKeyPairsResponse struct {
	KeyPairSet []keyPair
	TotalCount int
}

type describeCustomImagesRequest struct {
	ImageIDs []string `json:"ImageIds"`
}

type customImage struct {
	ImageID string `json:"ImageId"`
}

type describeCustomImagesResponse struct {
	ImageSet   []customImage
	TotalCount int
}

// owned returns those of the seeded ids that the caller has and asks for. Asking for none is asking for all.
func (c call) owned(asked []string, seeded ...string) []string {
	return world.Where(seeded, func(id string) bool {
		return c.region == Region && c.key.Account == world.SeedAccount && (len(asked) == 0 || slices.Contains(asked, id))
	})
}

func (c call) describeSecurityGroups(in describeSecurityGroupsRequest) (describeSecurityGroupsResponse, error) {
	ids := c.owned(in.SecurityGroupIDs, SecurityGroup, SecurityGroup2)
	if len(ids) < len(distinct(in.SecurityGroupIDs)) {
		return describeSecurityGroupsResponse{}, refuse("ResourceNotFound", "a security group of %q does not exist", in.SecurityGroupIDs)
	}
	return describeSecurityGroupsResponse{world.Map(ids, func(id string) securityGroup { return securityGroup{id} }), len(ids)}, nil
}

func (c call) describeKeyPairs(in describeKeyPairsRequest) (describeKeyPairsResponse, error) {
	ids := c.owned(in.KeyIDs, KeyPair, KeyPair2)
	return describeKeyPairsResponse{world.Map(ids, func(id string) keyPair { return keyPair{id} }), len(ids)}, nil
}

func (c call) describeCustomImages(in describeCustomImagesRequest) (describeCustomImagesResponse, error) {
	ids := c.owned(in.ImageIDs, CustomImage)
	return describeCustomImagesResponse{world.Map(ids, func(id string) customImage { return customImage{id} }), len(ids)}, nil
}
