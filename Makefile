# Needs only Go and make. Other tools are pinned under cluster/tools, and built
# on first use into ${XDG_CACHE_HOME:-~/.cache}/provider-nodepool.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS  = -s -w -X github.com/nodepools/provider-nodepool/internal/version.Version=$(VERSION)

# Prints the path of a tool, after building it if need be.
TOOL = go run ./cluster/tools/path

# More flags for `go test`, such as TESTFLAGS='-v -run Import'.
TESTFLAGS ?=

# Lists a checksum for each file that a generator could write.
CHECKSUMS = find . \( -path ./.git -o -path ./bin -o -path ./_output \) -prune -o -type f -exec cksum {} + | sort -k 3

.PHONY: help build generate check-generated lint test test-race test-live e2e up down clean

help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build provider, function, nodepoolctl and cloudsim into bin/.
	@echo "Building provider, function, nodepoolctl and cloudsim into bin/ ..." >&2
	@go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

generate: ## Regenerate deep copies, CRDs and XRDs.
	gen=$$($(TOOL) controller-gen) && PATH="$$(dirname "$$gen"):$$PATH" go generate ./...

check-generated: ## Regenerate, and fail if that changed a file.
	@mkdir -p _output && $(CHECKSUMS) >_output/checksums
	@$(MAKE) --no-print-directory generate
	@$(CHECKSUMS) | diff _output/checksums - || { echo "These files were out of date; commit them." >&2; exit 1; }

lint: ## Run golangci-lint, which includes go vet.
	lint=$$($(TOOL) golangci-lint) && "$$lint" run

test: ## Run the unit and conformance tests.
	go test $(TESTFLAGS) ./...

test-race: ## Run them under the race detector.
	go test -race -timeout 30m $(TESTFLAGS) ./...

test-live: ## Run the conformance suite on a real account. It creates servers.
	go test -tags live -count 1 -timeout 0 -v $(TESTFLAGS) ./test/live/

e2e: build ## Run the end-to-end tests on a real control plane.
	@$(TOOL) etcd kube-apiserver kube-controller-manager crossplane function-patch-and-transform >/dev/null
	go test -tags e2e -count 1 -p 1 -timeout 40m $(TESTFLAGS) ./cluster/plane/ ./test/e2e/...

up: build ## Start a control plane with simulated clouds, and print its KUBECONFIG.
	@go run ./cluster/local up

down: ## Stop what `make up` started.
	@test ! -d _output/local || go run ./cluster/local down

clean: down ## Remove bin/ and _output/. The tool cache stays.
	rm -rf bin _output
