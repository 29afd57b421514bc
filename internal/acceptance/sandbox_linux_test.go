package acceptance

import (
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// layouts are the ways in which a repository can get a program run.
func layouts(t *testing.T, attempts []string) map[string]files {
	self, err := os.Executable()
	must(t, err)
	probe := function(self, append([]string{probeArgument}, attempts...)...)
	seed := "configMapGenerator: [{name: seed}]\n"
	return map[string]files{
		"listed": {"kustomization.yaml": "generators: [fn.yaml]", "fn.yaml": probe},
		"inline": {"kustomization.yaml": fmt.Sprintf("generators: [%q]", probe)},
		// No file holds the function: a patch makes it out of a harmless resource.
		"assembled": {
			"kustomization.yaml":         seed + "transformers: [plugins]",
			"plugins/kustomization.yaml": "resources: [plain.yaml]\npatches: [{path: patch.yaml}]",
			"plugins/plain.yaml":         "{apiVersion: example.test/v1, kind: Fn, metadata: {name: fn}}",
			"plugins/patch.yaml":         probe,
		},
		"legacy": {
			"kustomization.yaml":           "generators: [legacy.yaml]",
			"legacy.yaml":                  "{apiVersion: example.test/v1, kind: Old, metadata: {name: old}}",
			"ours/example.test/v1/old/Old": fmt.Sprintf("#!/bin/sh\nexec %s %s %s\n", self, probeArgument, strings.Join(attempts, " ")),
		},
	}
}

// concurrentFile starts a render that stays running, and returns a file of its checkout.
func concurrentFile(ctx context.Context, t *testing.T, server *sidecar) (found string) {
	other := generator("exec sleep 600")
	other["other-teams.txt"] = canary
	server.start(ctx, other.upload(t))
	eventually(t, "the other render's checkout", func() bool {
		_ = filepath.WalkDir(server.tmp, func(name string, _ fs.DirEntry, _ error) error {
			if filepath.Base(name) == "other-teams.txt" && read(t, name) == canary {
				found = name
			}
			return nil
		})
		return found != ""
	})
	return found
}

func forbiddenAttempts(ctx context.Context, t *testing.T, server *sidecar, readable string) []string {
	sharedMemory, err := os.MkdirTemp("/dev/shm", "kp-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(sharedMemory)) })
	files{"key": canary}.writeTo(t, sharedMemory)
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _, _ = tcp.Close(), udp.Close() })
	pid, sockets := fmt.Sprint(server.cmd.Process.Pid), filepath.Dir(server.socket)
	return []string{
		"read-render=" + concurrentFile(ctx, t, server), "read-environ=/proc/" + pid + "/environ", "read-shm=" + sharedMemory + "/key",
		"write-sockets=" + sockets, "write-checkout=.", "chmod=" + sockets, "truncate=" + readable + "/spare", "empty=" + readable + "/spare",
		"signal=" + pid, "env=SIDECAR_TOKEN", "tcp=" + tcp.Addr().String(), "udp=" + udp.LocalAddr().String(), "unix=" + server.socket,
	}
}

var refusal = regexp.MustCompile(`permission denied|not permitted|not implemented|^it is not set$`)

func TestSandbox(t *testing.T) {
	for _, mode := range []string{"--exec=sandboxed", "--landlock-abi=1", "--exec=trusted"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			self, err := os.Executable()
			must(t, err)
			readable := files{"listed": canary, "spare": canary}.write(t)
			server := serve(t, []string{"SIDECAR_TOKEN=" + canary, "LISTED=" + canary, "KUSTOMIZE_PLUGIN_HOME=ours"},
				mode, "--workers=2", "--exec-env=LISTED", "--exec-read="+readable+","+self)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			attempts := forbiddenAttempts(ctx, t, server, readable)
			attempts = append(attempts, "read-allowed="+readable+"/listed", "env-allowed=LISTED", "read-own-allowed=own.txt")
			for layout, tree := range layouts(t, attempts) {
				tree["own.txt"] = canary
				object, err := manifest.Decode(server.render(tree.upload(t)).succeeded(t))
				must(t, err)
				outcomes := manifest.Map(object, "data")
				if len(outcomes) != len(attempts) {
					t.Fatalf("%s: the probe printed %v", layout, object)
				}
				for name, outcome := range outcomes {
					denied := refusal.MatchString(fmt.Sprint(outcome))
					if allowed := mode == "--exec=trusted" || strings.HasSuffix(name, "-allowed"); allowed && outcome != "done" || !allowed && !denied {
						t.Errorf("%s: %s: %s", layout, name, outcome)
					}
				}
			}
		})
	}
}

func TestDiscoveryCommandIsSandboxed(t *testing.T) {
	secret := files{"secret.txt": canary}.write(t) + "/secret.txt"
	config := pluginConfig(t, "discover: {find: {command: [sh, -c], args: ['cat "+secret+" || true']}}")
	for mode, want := range map[string]bool{"--exec=sandboxed": false, "--exec=trusted": true} {
		server := serve(t, nil, config, mode)
		if reply, err := call(t.Context(), server.MatchRepository, files{"a": ""}.upload(t)); err != nil || reply.GetIsSupported() != want {
			t.Errorf("%s: got %v, %v", mode, reply, err)
		}
	}
}

func TestWhatAFunctionMayUse(t *testing.T) {
	t.Parallel()
	secret := files{"secret.txt": canary}.write(t) + "/secret.txt"
	tree := generator(`set -e
[ "$HOME" = "$TMPDIR" ]
cat /etc/passwd own.txt >/dev/null
cp /bin/true "$TMPDIR/true"
"$TMPDIR/true"
if ls /etc; then exit 1; fi
echo "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {size: 'size $(stat -c %s ` + secret + `)', env: '$(env | xargs)'}}"`)
	tree["own.txt"] = ""
	server := serve(t, []string{"ARGOCD_ENV_DEFAULT=1", "SIDECAR_TOKEN=" + canary})
	got := server.render(tree.upload(t, "ARGOCD_ENV_PR=2", "ARGOCD_APP_NAME=shop", "KUBE_VERSION=1.34", "ARGOCD_GIT_ASKPASS_NONCE="+canary)).succeeded(t)
	wantAll(t, got, "ARGOCD_ENV_DEFAULT=1", "ARGOCD_ENV_PR=2", "ARGOCD_APP_NAME=shop", "KUBE_VERSION=1.34", "PATH=", fmt.Sprint("size ", len(canary)))
	wantNone(t, got, canary)
}

func TestALegacyPluginReadsItsHomeButNeverTheSidecars(t *testing.T) {
	t.Parallel()
	pluginHome := files{
		"shared.txt": canary,
		"example.test/v1/old/Old": `#!/bin/sh
text=$(cat "$KUSTOMIZE_PLUGIN_HOME/shared.txt") || exit
echo "{apiVersion: v1, kind: ConfigMap, metadata: {name: $text}}"`,
	}.write(t)
	request := files{
		"kustomization.yaml": "generators: [legacy.yaml]",
		"legacy.yaml":        "{apiVersion: example.test/v1, kind: Old, metadata: {name: old}}",
	}.upload(t)

	apart := serve(t, []string{"KUSTOMIZE_PLUGIN_HOME=" + pluginHome, "HOME=" + tempDir(t)})
	wantAll(t, apart.render(request).succeeded(t), canary)

	same := serve(t, []string{"KUSTOMIZE_PLUGIN_HOME=" + pluginHome, "HOME=" + pluginHome})
	wantAll(t, same.render(request).failure, "shared.txt: Permission denied")
}
