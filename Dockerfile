ARG GO_IMAGE=golang:1.26-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM --platform=$BUILDPLATFORM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
COPY plugin plugin
ARG TARGETARCH
ARG VERSION
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -tags kustomize_disable_go_plugin_support \
    -ldflags "-s -w -X main.version=$VERSION" -o /kustomize-preview ./cmd/kustomize-preview

FROM ${BASE_IMAGE} AS runtime
# The uid is the repo-server's, which has to be able to write to the socket. A pod may give both another, as on OpenShift:
# so anyone can read the home, and nss_wrapper gives ssh the name that it needs for the uid.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git libnss-wrapper openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --non-unique --gid 999 argocd \
    && useradd --non-unique --uid 999 --gid 999 --create-home argocd \
    && install -d -m 755 /home/argocd /home/argocd/cmp-server /home/argocd/cmp-server/config
ENV HOME=/home/argocd
COPY --chmod=644 plugin/plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
COPY --from=build /kustomize-preview /usr/local/bin/kustomize-preview
ENTRYPOINT ["kustomize-preview"]
CMD ["serve"]

# The tools target adds Python for functions.
FROM runtime AS tools
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3 python3-yaml \
    && rm -rf /var/lib/apt/lists/*
USER 999:999

FROM runtime AS default
USER 999:999
