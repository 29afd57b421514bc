#!/usr/bin/env bash
# Builds the real Dockerfile from base images made here, and runs the repo-server's pod with it. It needs root.
set -euo pipefail

: "${TOOLS:?run this through make, which sets TOOLS}"
[[ $EUID == 0 ]] || { echo "$0 needs root, for debootstrap and podman" >&2; exit 1; }
cd "$(dirname "$0")/.."

store=$(mktemp -d)
export CONTAINERS_STORAGE_CONF=$store/storage.conf CONTAINERS_CONF=$store/containers.conf
clean_up() {
  buildah rm --all >/dev/null
  umount --quiet "$store/root/overlay" || true
  rm -rf "$store"
}
trap clean_up EXIT
cat >"$CONTAINERS_STORAGE_CONF" <<EOF
[storage]
driver = "overlay"
graphroot = "$store/root"
runroot = "$store/run"
EOF
# crun refuses hybrid cgroups, and podman's default limits can be above the machine's own.
cat >"$CONTAINERS_CONF" <<EOF
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
dns_servers = ["127.0.0.1"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
tmp_dir = "$store/tmp"
EOF

# shellcheck disable=SC2016 # apt expands it.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sort -u | head -n 1)
debian=$TOOLS/debian-bookworm
if [[ ! -e $debian.done ]]; then
  rm -rf "$debian"
  debootstrap --variant=minbase bookworm "$debian" ${mirror:+"$mirror"} >"$store/log" || { tail "$store/log" >&2; exit 1; }
  rm -f "$debian"/var/cache/apt/archives/*.deb
  touch "$debian.done"
fi

# make_image NAME FROM [SOURCE TARGET]...
make_image() {
  local name=$1 container
  container=$(buildah from --pull-never "$2")
  for ((i = 3; i < $#; i += 2)); do
    buildah copy --quiet "$container" "${@:i:2}"
  done
  buildah config --env PATH=/usr/local/go/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
  buildah commit --quiet --rm "$container" "localhost/$name" >/dev/null
}
# From Debian 13 on, a new user's home is closed to others. The image has to work on such a base too.
{ cat "$debian/etc/login.defs" && echo "HOME_MODE 0700"; } >"$store/login.defs"
make_image base scratch "$debian" / "$store/login.defs" /etc/login.defs
make_image go localhost/base "$(go env GOROOT)" /usr/local/go

go mod download
for target in default tools; do
  # The build shares this machine's network, Go caches and trusted certificates.
  buildah bud --quiet --layers --pull-never --network host --dns none --target "$target" --tag "localhost/kustomize-preview:$target" \
    --build-arg GO_IMAGE=localhost/go --build-arg BASE_IMAGE=localhost/base --build-arg VERSION=image-test \
    --volume "$(go env GOMODCACHE):/root/go/pkg/mod" --volume "$(go env GOCACHE):/root/.cache/go-build" \
    --volume /etc/resolv.conf:/etc/resolv.conf:ro --volume /etc/hosts:/etc/hosts:ro . >"$store/log" 2>&1 || { tail -n 30 "$store/log" >&2; exit 1; }
done
# These stand in for Argo CD's own image, which needs the same git and user.
for version in v2.12 v2 v3; do
  make_image "argocd:$version" localhost/kustomize-preview:default "$(realpath "$(command -v "argocd-$version")")" /usr/local/bin/argocd
done

cd test && go test -count=1 -timeout 30m -run '^TestImage' ./e2e
