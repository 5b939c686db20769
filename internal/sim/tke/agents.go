package tke

import (
	"fmt"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// Tencent's Terraform provider installs the security agent on a pool's servers
// with a remote command, and removes it through the security service. Servers
// here run no software, so both calls only check that theirs exist.

type invokeCommandRequest struct {
	CommandID                              string   `json:"CommandId" required:"true"`
	InstanceIDs                            []string `json:"InstanceIds" required:"true"`
	Parameters, Username, WorkingDirectory string
	Timeout                                int
}

type invokeCommandResponse struct {
	InvocationID string `json:"InvocationId"`
}

type deleteMachineRequest struct {
	UUID string `json:"Uuid" required:"true"`
}

const uuidPrefix = "uuid-"

func (c call) invokeCommand(in invokeCommandRequest) (invokeCommandResponse, error) {
	if len(in.InstanceIDs) == 0 || len(c.nodes(in.InstanceIDs)) != len(distinct(in.InstanceIDs)) {
		return invokeCommandResponse{}, refuse("ResourceNotFound.InstanceNotFound", "%q are not all servers of the account", in.InstanceIDs)
	}
	return invokeCommandResponse{fmt.Sprintf("inv-%08d", c.Next("inv"))}, nil
}

func (c call) removeSecurityAgent(in deleteMachineRequest) error {
	id, ok := strings.CutPrefix(in.UUID, uuidPrefix)
	return coded("ResourceNotFound", world.Require(ok && len(c.nodes(one(id))) == 1, "no server has the Uuid %q", in.UUID))
}
