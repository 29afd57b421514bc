package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/test/stack"
)

// hack/image-test.sh builds these images and runs the tests in this file.
const image = "localhost/kustomize-preview:"

func TestImageHoldsWhatItPromises(t *testing.T) {
	for target, script := range map[string]string{
		"default": "git --version && ssh -V && test -s /etc/ssl/certs/ca-certificates.crt -a -s /home/argocd/cmp-server/config/plugin.yaml && ! command -v helm python3",
		"tools":   "python3 -c 'import yaml; print(yaml.__version__)'",
	} {
		out := stack.Run(t, "", "podman", "run", "--rm", "--network", "none", "--entrypoint", "sh", image+target, "-ec",
			script+" && id -u && kustomize-preview version && (ldd /usr/local/bin/kustomize-preview 2>&1 || true)")
		wantAll(t, out, "\n999\n", "kustomize-preview image-test", "not a dynamic executable")
	}
}

func TestImageRendersInTheRepoServersPod(t *testing.T) {
	onEachRepoServer(t, func(t *testing.T, version stack.Version) {
		t.Run("serve", func(t *testing.T) {
			p := newPod(t, version)
			checkPod(t, p, p.start(t), "999")
			checkOrphansAreReaped(t, p)
		})
		t.Run("stock", func(t *testing.T) {
			p := newPod(t, version, "stock-server")
			checkPod(t, p, p.start(t), "999")
		})
	})
}

func TestImageRunsUnderAnyUser(t *testing.T) {
	for name, components := range map[string][]string{"serve": nil, "stock": {"stock-server", "discovery", "git-credentials"}} {
		t.Run(name, func(t *testing.T) {
			p := newPod(t, "v3", components...)
			p.admitToOpenShift(t)
			checkPod(t, p, p.start(t), strconv.Itoa(openShiftUser))
			// Legacy plugins are installed below HOME.
			wantAll(t, p.shell(t, `id -un 2>&1; echo "group $(id -g), home $HOME."`), "cannot find name", "group 0, home /home/argocd.")
		})
	}
}

func checkPod(t *testing.T, p *pod, server *stack.RepoServer, uid string) {
	shop := stack.NewShop(t)
	shop.Commit(map[string]string{
		"spy/kustomization.yaml":          "generators: [spy.yaml]",
		"spy/spy.yaml":                    `{apiVersion: a/v1, kind: Spy, metadata: {name: spy, annotations: {config.kubernetes.io/function: "exec: {path: ./spy.sh}"}}}`,
		"spy/spy.sh":                      "#!/bin/sh\n(sleep 60 >/dev/null 2>&1 &)\nid -u >&2\nls /home/argocd/cmp-server/plugins\n",
		"chart/kustomization.yaml":        "helmCharts: [{name: a, releaseName: a}]",
		"chart/charts/a/Chart.yaml":       "{apiVersion: v2, name: a, version: 1.0.0}",
		"chart/charts/a/values.yaml":      "{}",
		"chart/charts/a/templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: from-{{ .Chart.Name }} }}",
	})
	shop.Serve()
	wantAll(t, render(t, server, stack.Request(shop.URL, stack.Plugin("examples/ingress/function", "42"))), `"host":"pr-42.preview.example.com"`)
	wantAll(t, render(t, server, stack.Request(shop.URL, stack.Plugin("chart", "42"))), `"name":"from-a"`)
	_, err := server.Render(stack.Request(shop.URL, stack.Plugin("spy", "42")))
	wantAll(t, fmt.Sprint(err), uid, "Permission denied")
	wantAll(t, p.shell(t, "cat /proc/1/status; touch /usr/x ~/x 2>&1; true"), "CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Uid:\t"+uid, "Read-only file system")
}

func checkOrphansAreReaped(t *testing.T, p *pod) {
	stack.Eventually(t, "PID 1 to reap the function's orphan", func() error {
		if names := p.shell(t, "cat /proc/[0-9]*/comm"); strings.Contains(names, "sleep") {
			return fmt.Errorf("the processes are %s", names)
		}
		return nil
	})
}

// serveSSH starts sshd on loopback, and returns a private key that it accepts and a known_hosts file.
func serveSSH(t *testing.T) (key, knownHosts string) {
	dir := stack.TempDir(t)
	stack.Run(t, dir, "sh", "-ec", `for name in host key; do ssh-keygen -q -t ed25519 -N '' -f $name; done`)
	// As root, sshd insists on this empty directory.
	stack.Must(t, os.MkdirAll("/run/sshd", 0o755))
	stack.Start(t, "sshd", nil, "/usr/sbin/sshd", "-D", "-e", "-f", os.DevNull, "-h", dir+"/host", "-o", "ListenAddress=127.0.0.1:22",
		"-o", "PidFile=none", "-o", "StrictModes=no", "-o", "PermitUserRC=no", "-o", "AuthorizedKeysFile="+dir+"/key.pub")
	stack.AwaitListener(t, "tcp", "127.0.0.1:22")
	return stack.Run(t, dir, "cat", "key") + "\n", "127.0.0.1 " + stack.Run(t, dir, "cat", "host.pub") + "\n"
}

func TestImageFetchesWithTheMountedKey(t *testing.T) {
	key, knownHosts := serveSSH(t)
	base, app := stack.NewRepository(t), stack.NewRepository(t)
	base.Commit(map[string]string{"kustomization.yaml": "configMapGenerator: [{name: private}]"})
	const prefix = "ssh://root@127.0.0.1/"
	app.Commit(map[string]string{"kustomization.yaml": "resources: ['" + prefix + strings.TrimPrefix(base.Dir, "/") + "']"})
	app.Serve()
	for name, onOpenShift := range map[string]bool{"the image's user": false, "any user": true} {
		t.Run(name, func(t *testing.T) {
			p := newPod(t, "v3", "ssh-key")
			p.data = map[string]map[string]string{
				"kustomize-preview-ssh":     {"sshPrivateKey": key},
				"argocd-ssh-known-hosts-cm": {"ssh_known_hosts": knownHosts},
			}
			p.set("KUSTOMIZE_PREVIEW_ALLOW_REMOTE", prefix)
			if onOpenShift {
				p.admitToOpenShift(t)
			}
			wantAll(t, render(t, p.start(t), stack.Request(app.URL, stack.Plugin(".", "7"))), `"name":"private-`)
		})
	}
}

// The repo-server and the sidecar both trust the host by the one entry in argocd-tls-certs-cm.
func TestImageFetchesWithArgoCDsCertificatesAndCredentials(t *testing.T) {
	request, prefix, certificate := servePrivateBase(t)
	request.Repo.Insecure = false
	for name, components := range map[string][]string{"serve": {"git-credentials"}, "stock": {"git-credentials", "stock-server"}} {
		t.Run(name, func(t *testing.T) {
			p := newPod(t, "v3", components...)
			p.data = map[string]map[string]string{"argocd-tls-certs-cm": {"127.0.0.1": certificate}}
			p.set("KUSTOMIZE_PREVIEW_ALLOW_REMOTE", prefix)
			p.admitToOpenShift(t)
			wantPrivateBase(t, render(t, p.start(t), request))
		})
	}
}
