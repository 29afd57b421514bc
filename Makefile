SHELL := bash
.SHELLFLAGS := -euo pipefail -c

BINARY ?= bin/kustomize-preview
IMAGE ?= kustomize-preview:latest
TARGET ?= default
IMAGE_FLAGS ?= --load
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/kustomize-preview/tools
MODULES := . test test/client hack/schemagen examples/shop/app
GO_BUILD = go build -trimpath -tags kustomize_disable_go_plugin_support -ldflags '-s -w -X main.version=$(VERSION)'

export TOOLS
export CGO_ENABLED := 0
# Tools on PATH win over those that hack/tools.sh installs.
export PATH := $(PATH):$(TOOLS)/bin

.PHONY: build test lint lint-tools vulncheck generate e2e pods-test image-test tilt-test soak soak-race cover fuzz bench image dist sbom bin/tilt

build:
	$(GO_BUILD) -o $(BINARY) ./cmd/kustomize-preview

test:
	go test -count=1 ./...

lint-tools:
	hack/tools.sh golangci-lint shellcheck actionlint ruff mypy

lint: lint-tools
	test -z "$$(gofmt -l . | tee /dev/stderr)"
	for module in $(MODULES); do \
	  (cd $$module && go mod tidy -diff && go vet -tags tools ./... && golangci-lint run --config "$(CURDIR)/.golangci.yml"); \
	done
	go vet -tags instrumented ./internal/external/process
	shellcheck .ci/run hack/*.sh action/*.sh
	actionlint
	actionlint examples/github/*.yml
	ruff check examples && ruff format --check examples
	mypy --strict examples

# It asks Go's vulnerability database, so .ci/run leaves it out.
vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 -tags kustomize_disable_go_plugin_support ./cmd/...

# Argo CD's module may ask for a newer Go than ours. Go reports that after it has fetched the files, and we only read one.
generate: ARGOCD_MODULE := github.com/argoproj/argo-cd/v3@v3.6.7
generate:
	hack/tools.sh protoc
	go run ./hack/generate
	table=$$(cd hack/schemagen && go run .) && echo "$$table" >internal/manifest/schema/table.txt
	failure=$$(GOTOOLCHAIN=local go -C / mod download $(ARGOCD_MODULE) 2>&1) || \
	  [[ $$failure == *"requires go >="* ]] || { echo "$$failure" >&2; exit 1; }
	crd=$$(GOTOOLCHAIN=local go -C / list -m -f '{{.Dir}}' $(ARGOCD_MODULE))/manifests/crds/applicationset-crd.yaml && \
	  table=$$(go run ./hack/appsetgen <"$$crd") && echo "$$table" >internal/local/appset/fields.txt
	protoc --plugin="$$(go tool -n protoc-gen-go)" --plugin="$$(go tool -n protoc-gen-go-grpc)" \
	  --go_out=paths=source_relative:. --go-grpc_out=paths=source_relative:. \
	  internal/server/pluginpb/plugin.proto internal/external/remote/askpasspb/askpass.proto

e2e: build
	hack/tools.sh argocd-v2.12 argocd-v2 argocd-v3 argocd-operator argocd-image-updater
	hack/tools.sh redis-server etcd kube-apiserver kube-controller-manager kustomize helm helm-v4 sshd python3-yaml
	go mod download
	go test -count=1 -tags tools -run '^TestTool' ./internal/acceptance
	cd test && go test -count=1 ./stack ./appset
	cd test && go test -count=1 -timeout 30m -skip '^TestImage|^TestPods|^TestTilt' ./e2e

pods-test: build
	hack/tools.sh argocd-v3 redis-server etcd kube-apiserver kube-controller-manager kube-scheduler kube-proxy kubelet kube-router kustomize
	hack/tools.sh containerd runc catatonit cni iptables ipset conntrack ip busybox coredns traefik
	hack/tools.sh postgres-server mysql-server mongodb-server mongodb-shell rabbitmq-erlang weed mailpit nginx-server nss-wrapper
	go -C test/client mod download && go -C test/miniflux mod download && go -C examples/shop/app mod download
	cd test && go test -count=1 -timeout 30m -run '^TestPods' -v ./e2e

image-test:
	hack/tools.sh argocd-v2.12 argocd-v2 argocd-v3 redis-server kustomize sshd buildah podman runc catatonit debootstrap
	hack/image-test.sh

tilt-test:
	hack/tools.sh tilt kustomize argocd-v2
	cd test && go test -count=1 -run '^TestTilt' ./e2e

soak:
	go test -count=1 -timeout 60m -run '^TestSoak' ./internal/acceptance -soak-requests 5000 -v

# The race detector needs a C compiler.
soak-race:
	go test -count=1 -timeout 30m -run '^TestSoak' ./internal/acceptance -binary-race -v

# Generated code and the tools in hack/ are left out of the report.
cover:
	hack/tools.sh kustomize helm helm-v4 sshd python3-yaml
	go mod download
	rm -rf coverage
	mkdir -p coverage/counters
	go test -count=1 -covermode=atomic $$(go list ./... | grep -v /acceptance$$) -args -test.gocoverdir="$(CURDIR)/coverage/counters"
	go test -count=1 -timeout 30m -tags tools ./internal/acceptance -binary-cover "$(CURDIR)/coverage/counters"
	packages=$$(go list ./... | grep -Ev '/hack/|pb$$' | paste -sd, -); \
	  go tool covdata textfmt -i coverage/counters -pkg "$$packages" -o coverage/profile.txt; \
	  go tool covdata percent -i coverage/counters -pkg "$$packages"
	rm -r coverage/counters
	go tool cover -html coverage/profile.txt -o coverage/index.html
	go tool cover -func coverage/profile.txt | tail -n 1

fuzz:
	go test -run '^$$' -fuzz FuzzScanner -fuzztime 30s ./internal/placeholder
	go test -run '^$$' -fuzz FuzzJSON -fuzztime 30s ./internal/manifest
	go test -run '^$$' -fuzz FuzzReadTar -fuzztime 30s ./internal/source

bench: build
	hack/tools.sh argocd-v2 redis-server kustomize helm envsubst
	cd test && go run ./bench $(BENCH)

image:
	docker buildx build $(IMAGE_FLAGS) --target $(TARGET) --build-arg VERSION=$(VERSION) --tag $(IMAGE) .

dist:
	rm -rf dist
	for platform in linux_amd64 linux_arm64 darwin_amd64 darwin_arm64; do \
	  dir=dist/$$platform; \
	  GOOS=$${platform%_*} GOARCH=$${platform#*_} $(GO_BUILD) -o $$dir/kustomize-preview ./cmd/kustomize-preview; \
	  cp LICENSE README.md plugin/plugin.yaml $$dir; \
	  tar -czf dist/kustomize-preview_$(VERSION)_$$platform.tar.gz -C $$dir kustomize-preview LICENSE README.md plugin.yaml; \
	  rm -r $$dir; \
	done
	cd dist && shasum -a 256 -- *.tar.gz >checksums.txt

# After dist: lists the modules in each archive's binary, and adds those lists to the checksums.
sbom:
	hack/tools.sh syft
	cd dist && for archive in *.tar.gz; do \
	  SYFT_CHECK_FOR_APP_UPDATE=false syft scan --quiet "file:$$archive" --source-version $(VERSION) --output "spdx-json=$$archive.spdx.json"; \
	done
	cd dist && shasum -a 256 -- *.tar.gz *.spdx.json >checksums.txt

bin/tilt:
	mkdir -p $@
	cp hack/tilt/kustomization.yaml $@
	cd test && go mod download github.com/argoproj/argo-cd/v2 && \
	  cat "$$(go list -m -f '{{.Dir}}' github.com/argoproj/argo-cd/v2)/manifests/install.yaml" | \
	  sed 's|/argocd:.*|/argocd:'"$$(go list -m -f '{{.Version}}' github.com/argoproj/argo-cd/v2)|" >../$@/install.new
	cmp -s $@/install.new $@/install.yaml || cp $@/install.new $@/install.yaml
	rm $@/install.new
