#!/usr/bin/env bash
# Installs the named tools that are not on PATH: pinned ones into $TOOLS/bin, system ones with apt-get.
set -euo pipefail

: "${TOOLS:?run this through make, which sets TOOLS}"
root=$(cd "$(dirname "$0")/.." && pwd)
program=
mkdir -p "$TOOLS/bin"

fail() {
  echo "$0: $*" >&2
  exit 1
}

# from_conda TOOL PACKAGE... Set $program if the package has another name for the tool.
from_conda() {
  local tool=$1 prefix="$TOOLS/${2/=/-}"
  local file=$prefix/bin/${program:-$tool}
  shift
  # A link of our own is renewed, so that a new pin takes effect.
  if found=$(command -v "$tool") && [[ $found != "$TOOLS"/* ]] && "$tool" --help >/dev/null 2>&1; then
    return
  fi
  if [[ ! -x $file ]]; then
    command -v micromamba >/dev/null || fail "$tool is not on PATH; install it, or install micromamba and this script will"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
  fi
  ln -sf "$file" "$TOOLS/bin/$tool"
}

from_debian() {
  local as_root=()
  command -v apt-get >/dev/null || fail "install your system's package for $1"
  [[ $EUID == 0 ]] || as_root=(sudo)
  [[ -n ${updated:-} ]] || "${as_root[@]}" apt-get update -qq
  updated=yes
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$1" >/dev/null
}

# Go rebuilds it only when the pin in the module has changed.
argocd_v2() {
  (cd "$root/test" && CGO_ENABLED=0 go build -o "$TOOLS/bin/argocd-v2" github.com/argoproj/argo-cd/v2/cmd)
}

# argocd_release TOOL RELEASE. A module can require one release of each major version, and from 3.3 on none compiles as
# a dependency. So the program comes built, and its module is fetched only for the manifests.
argocd_release() {
  program=argocd from_conda "$1" "argocd-cli=$2"
  (cd "$root/test" && go mod download "github.com/argoproj/argo-cd/v${2%%.*}@v$2")
}

# from_module NAME MODULE@VERSION links $TOOLS/NAME to a Go module's source, for its CRDs.
from_module() {
  go -C / mod download "$2"
  ln -sfn "$(go -C / list -m -f '{{.Dir}}' "$2")" "$TOOLS/$1"
}

for tool in "$@"; do
  case $tool in
  argocd-v2) argocd_v2 ;;
  argocd-v2.12) argocd_release "$tool" 2.12.3 ;;
  argocd-v3) argocd_release "$tool" 3.4.3 ;;
  argocd-image-updater) from_module "$tool" github.com/argoproj-labs/argocd-image-updater@v1.3.0 ;;
  argocd-operator) from_module "$tool" github.com/argoproj-labs/argocd-operator@v0.18.0 ;;
  actionlint) from_conda "$tool" actionlint=1.7.12 ;;
  coredns) from_conda "$tool" coredns=1.8.4 ;;
  kube-router) GOBIN=$TOOLS/bin go -C / install github.com/cloudnativelabs/kube-router/v2/cmd/kube-router@v2.1.0 ;;
  postgres-server) program=postgres from_conda "$tool" postgresql=18.6 ;;
  mysql-server) program=mysqld from_conda "$tool" mysql-server=8.4 ;;
  mongodb-server) program=mongod from_conda "$tool" mongodb=8.0.23 ;;
  # conda-forge has no mongosh. This is the last of its releases that has the older shell.
  mongodb-shell) program=mongo from_conda "$tool" mongodb=4.2.15 ;;
  nginx-server) program=nginx from_conda "$tool" nginx=1.31.1 ;;
  rabbitmq-erlang) program=erl from_conda "$tool" rabbitmq-server=4.2.5 ;;
  weed) from_conda "$tool" seaweedfs=4.18 ;;
  mailpit) from_conda "$tool" mailpit=1.30.1 ;;
  traefik) from_conda "$tool" traefik=3.7.1 ;;
  etcd) from_conda "$tool" etcd=3.4.16 ;;
  golangci-lint) from_conda "$tool" golangci-lint=2.12.2 ;;
  helm) program=helm from_conda "$tool" kubernetes-helm=3.19.0 ;;
  helm-v4) program=helm from_conda "$tool" kubernetes-helm=4.2.0 ;;
  kube-apiserver | kube-controller-manager | kube-scheduler | kube-proxy | kubelet) from_conda "$tool" kubernetes-server=1.34.3 ;;
  kustomize) from_conda "$tool" kustomize=5.8.1 ;;
  mypy) from_conda "$tool" mypy=1.20.0 types-pyyaml ;;
  protoc) from_conda "$tool" libprotobuf=6.33.5 ;;
  redis-server) from_conda "$tool" redis-server=7.4.7 ;;
  ruff) from_conda "$tool" ruff=0.16.9 ;;
  shellcheck) from_conda "$tool" shellcheck=0.11.0 ;;
  syft) from_conda "$tool" syft=1.44.0 ;;
  tilt) from_conda "$tool" tilt=0.36.3 ;;
  buildah | podman | runc | catatonit | debootstrap | containerd | iptables | ipset | conntrack) command -v "$tool" >/dev/null || from_debian "$tool" ;;
  busybox) command -v busybox >/dev/null || from_debian busybox-static ;;
  cni) [[ -x /usr/lib/cni/ptp ]] || from_debian containernetworking-plugins ;;
  ip) command -v ip >/dev/null || from_debian iproute2 ;;
  envsubst) command -v envsubst >/dev/null || from_debian gettext-base ;;
  sshd) [[ -x /usr/sbin/sshd ]] || from_debian openssh-server ;;&
  sshd | nss-wrapper) compgen -G '/usr/lib/*/libnss_wrapper.so*' >/dev/null || from_debian libnss-wrapper ;;
  python3-yaml) /usr/bin/python3 -c 'import yaml' 2>/dev/null || from_debian python3-yaml ;;
  *) fail "there is no recipe for $tool" ;;
  esac
done
