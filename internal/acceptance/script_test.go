package acceptance

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"net"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
)

// TestScripts runs testdata/*/*.txtar. A script's files are a checkout, it has Argo CD's variables, and $OUTSIDE is a
// directory beyond it that holds secret.txt and a kustomization. Besides testscript's own, the commands are:
//
//	[!] render [FLAG...]          render in this directory; with no flags, a warm sidecar must agree, twice
//	want KIND/NAME POINTER JSON   the one resource that matches the glob has that value
//	lacks KIND/NAME POINTER       it has no such field
//	absent KIND/NAME              no resource matches the glob
//	count N                       there are N resources
//	[!] key KIND/NAME KEY RE      the text of that key of a Secret or a ConfigMap has a match
//	[!] setting KIND/NAME VAR RE  all of the value that its first container gets for the variable matches
//	withkey                       give the operator's key, in a file outside the checkout
//	[!] opens TARGET PORT         the NetworkPolicies let a pod labelled app=web call an IP address or namespace/NAME
//	[!] check FLAG...             check passes, or ends with status 1
//	[!] finds CODE [TEXT]         that check has a finding with the code, and the text in its message
//	follow FILE FLAG...           the lines that check's remedies give for that set work, alone and together
//	status N PROGRAM ARG...       like exec, with that exit status
//	var NAME VALUE                set ARGOCD_ENV_NAME; a VALUE in double quotes has Go's escapes
//	write FILE TEXT               write a file; TEXT is as a VALUE
//	windows FILE...               give files CRLF and a byte order mark
//	expand FILE...                fill in @OUTSIDE@, and @PORT@ with a listener's
//	untouched                     nothing has called that listener or changed $OUTSIDE
func TestScripts(t *testing.T) {
	dirs, err := filepath.Glob("testdata/*")
	must(t, err)
	if len(dirs) == 0 {
		t.Fatal("there are no scripts")
	}
	shared := serve(t, nil)
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Dir: dir, RequireUniqueNames: true,
				Setup: func(env *testscript.Env) error { return setUpScript(t, env, shared) },
				Cmds:  scriptCommands(),
			})
		})
	}
}

type script struct {
	t        *testing.T
	shared   *sidecar
	outside  string
	port     string
	called   atomic.Bool
	objects  []manifest.Object
	findings []check.Finding
}

type scriptKey struct{}

const dummyKey = "a-dummy-key-of-more-than-32-bytes-for-tests\n"

func outsideFiles() files {
	return files{"secret.txt": "outside-canary\n", "kustomization.yaml": "configMapGenerator: [{name: outside-canary, files: [secret.txt]}]"}
}

func setUpScript(t *testing.T, env *testscript.Env, shared *sidecar) error {
	s := &script{t: t, shared: shared, outside: outsideFiles().write(t)}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	env.Defer(func() { _ = listener.Close() })
	go func() {
		if connection, err := listener.Accept(); err == nil {
			s.called.Store(true)
			_ = connection.Close()
		}
	}()
	_, s.port, _ = net.SplitHostPort(listener.Addr().String())
	env.Values[scriptKey{}] = s
	env.Vars = slices.Concat(env.Vars, gitEnv(), []string{
		"OUTSIDE=" + s.outside, "TMPDIR=" + tempDir(t), "ARGOCD_APP_NAME=shop-pr-42", "ARGOCD_APP_NAMESPACE=previews",
		"ARGOCD_APP_REVISION=1234567e90abcdef1234567890abcdef12345678", "ARGOCD_APP_REVISION_SHORT=1234567",
		"ARGOCD_APP_SOURCE_REPO_URL=https://git.example.test/shop.git",
	})
	command{dir: env.WorkDir}.output(t, "git", "init", "-q", "-b", "main")
	return filepath.WalkDir(env.WorkDir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return os.Chmod(name, modeOf(read(t, name)))
	})
}

func scriptCommands() map[string]func(*testscript.TestScript, bool, []string) {
	plain := func(do func(*script, *testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
		return func(ts *testscript.TestScript, negated bool, args []string) {
			if negated {
				ts.Fatalf("this command takes no !")
			}
			do(ts.Value(scriptKey{}).(*script), ts, args)
		}
	}
	rewrite := func(change func(*script, string) string) func(*testscript.TestScript, bool, []string) {
		return plain(func(s *script, ts *testscript.TestScript, args []string) {
			for _, name := range args {
				ts.Check(os.WriteFile(ts.MkAbs(name), []byte(change(s, ts.ReadFile(name))), 0))
			}
		})
	}
	return map[string]func(*testscript.TestScript, bool, []string){
		"render": func(ts *testscript.TestScript, negated bool, args []string) {
			ts.Value(scriptKey{}).(*script).render(ts, negated, args)
		},
		"check": func(ts *testscript.TestScript, negated bool, args []string) {
			ts.Value(scriptKey{}).(*script).check(ts, negated, args)
		},
		"opens": func(ts *testscript.TestScript, negated bool, args []string) {
			if manifesttest.MayConnect(ts.Value(scriptKey{}).(*script).objects, "web", args[0], args[1]) == negated {
				ts.Fatalf("the policies say otherwise")
			}
		},
		"setting": func(ts *testscript.TestScript, negated bool, args []string) {
			s := ts.Value(scriptKey{}).(*script)
			container, _ := s.field(ts, args[0], "/spec/template/spec/containers/0")
			if got := manifesttest.Setting(s.objects, manifest.Map(container), args[1]); manifest.MatchesWhole(args[2], got) == negated {
				ts.Fatalf("it is %q", got)
			}
		},
		"key": func(ts *testscript.TestScript, negated bool, args []string) {
			s := ts.Value(scriptKey{}).(*script)
			holder, _ := s.field(ts, args[0], "")
			if got := manifest.ContentOf(manifest.Map(holder), "").Value(args[1]); regexp.MustCompile(args[2]).MatchString(got) == negated {
				ts.Fatalf("it is %q", got)
			}
		},
		"follow": plain((*script).follow),
		"withkey": plain(func(s *script, ts *testscript.TestScript, _ []string) {
			ts.Setenv("KUSTOMIZE_PREVIEW_SECRET_KEY_FILE", files{"key": dummyKey}.write(s.t)+"/key")
		}),
		"finds": func(ts *testscript.TestScript, negated bool, args []string) {
			ts.Value(scriptKey{}).(*script).finds(ts, negated, args)
		},
		"want": plain((*script).want), "lacks": plain((*script).lacks), "absent": plain((*script).absent), "count": plain((*script).count), "untouched": plain((*script).untouched),
		"status": plain(func(_ *script, ts *testscript.TestScript, args []string) {
			if got := exitStatus(ts, args[1:]...); strconv.Itoa(got) != args[0] {
				ts.Fatalf("the status is %d", got)
			}
		}),
		"var": plain(func(_ *script, ts *testscript.TestScript, args []string) {
			ts.Setenv("ARGOCD_ENV_"+args[0], unquote(ts, args[1]))
		}),
		"write": plain(func(s *script, ts *testscript.TestScript, args []string) {
			files{args[0]: unquote(ts, args[1])}.writeTo(s.t, ts.MkAbs("."))
		}),
		"windows": rewrite(func(_ *script, text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }),
		"expand": rewrite(func(s *script, text string) string {
			return strings.NewReplacer("@OUTSIDE@", s.outside, "@PORT@", s.port).Replace(text)
		}),
	}
}

func unquote(ts *testscript.TestScript, text string) string {
	if !strings.HasPrefix(text, `"`) {
		return text
	}
	text, err := strconv.Unquote(text)
	ts.Check(err)
	return text
}

func exitStatus(ts *testscript.TestScript, args ...string) int {
	err := ts.Exec(args[0], args[1:]...)
	if exit, failed := err.(interface{ ExitCode() int }); failed {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

func (s *script) render(ts *testscript.TestScript, negated bool, flags []string) {
	ts.Check(ts.Exec("env", "-0"))
	env := strings.Split(ts.ReadFile("stdout"), "\x00")
	status := exitStatus(ts, append([]string{program, "render", "-o", "json"}, flags...)...)
	stdout := ts.ReadFile("stdout")
	if negated && (status != 1 || stdout != "") || !negated && status != 0 {
		ts.Fatalf("the status is %d", status)
	}
	local := answer{failure: strings.TrimSuffix(strings.TrimPrefix(ts.ReadFile("stderr"), program+": "), "\n")}
	s.objects = nil
	if !negated {
		var list struct{ Items []json.RawMessage }
		ts.Check(json.Unmarshal([]byte(stdout), &list))
		var lines []string
		for _, item := range list.Items {
			var line bytes.Buffer
			ts.Check(json.Compact(&line, item))
			lines = append(lines, line.String())
		}
		var err error
		s.objects, err = manifest.DecodeAll(lines)
		ts.Check(err)
		local.manifests = strings.Join(lines, "\n")
	}
	if len(flags) == 0 {
		s.compareWithSidecar(ts, env, local)
	}
}

func (s *script) compareWithSidecar(ts *testscript.TestScript, env []string, local answer) {
	dir, err := filepath.Rel(ts.Getenv("WORK"), ts.MkAbs("."))
	ts.Check(err)
	request, server := upload{archive: packDirectory(s.t, ts.Getenv("WORK")), path: dir}, s.shared
	var settings, otherValues []string
	for _, entry := range env {
		switch {
		case strings.HasPrefix(entry, "ARGOCD_ENV_"):
			request.env, otherValues = append(request.env, entry), append(otherValues, entry+"1")
		case strings.HasPrefix(entry, "ARGOCD_"):
			request.env = append(request.env, entry)
		case strings.HasPrefix(entry, "KUSTOMIZE_") || strings.HasPrefix(entry, "SIDECAR_"):
			settings = append(settings, entry)
		}
	}
	if len(settings) > 0 {
		server = serve(s.t, settings)
	}
	if len(otherValues) > 0 {
		server.render(request.with(otherValues...))
	}
	for range 2 {
		if got := server.render(request); got != local {
			ts.Fatalf("the sidecar gives\n%s\nand render gives\n%s", got, local)
		}
	}
}

func (s *script) check(ts *testscript.TestScript, negated bool, flags []string) {
	status := exitStatus(ts, append([]string{program, "check", "-o", "json"}, flags...)...)
	if negated && status != 1 || !negated && status != 0 {
		ts.Fatalf("the status is %d", status)
	}
	var report struct{ Findings []check.Finding }
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &report))
	s.findings = report.Findings
}

func (s *script) finds(ts *testscript.TestScript, negated bool, args []string) {
	text := strings.Join(args[1:], " ")
	found := slices.ContainsFunc(s.findings, func(finding check.Finding) bool {
		return finding.Code == args[0] && strings.Contains(finding.Message, text)
	})
	if found == negated {
		ts.Fatalf("the findings are %v", s.findings)
	}
}

func (s *script) matching(ts *testscript.TestScript, pattern string) []manifest.Object {
	return slices.DeleteFunc(slices.Clone(s.objects), func(object manifest.Object) bool {
		matched, err := path.Match(pattern, manifest.Text(object, "kind")+"/"+manifest.Text(object, "metadata", "name"))
		ts.Check(err)
		return !matched
	})
}

func (s *script) absent(ts *testscript.TestScript, args []string) {
	if len(s.objects) == 0 || len(s.matching(ts, args[0])) > 0 {
		ts.Fatalf("it is in the render, or nothing is")
	}
}

func (s *script) field(ts *testscript.TestScript, pattern, pointer string) (value any, found bool) {
	matches := s.matching(ts, pattern)
	if len(matches) != 1 {
		ts.Fatalf("%d resources match %s", len(matches), pattern)
	}
	value, found = matches[0], true
	for _, key := range strings.Split(pointer, "/")[1:] {
		if index, err := strconv.Atoi(key); err == nil && index < len(manifest.List(value)) {
			value = manifest.List(value)[index]
		} else {
			value, found = manifest.Map(value)[strings.ReplaceAll(key, "~1", "/")]
		}
	}
	return value, found
}

func (s *script) want(ts *testscript.TestScript, args []string) {
	wanted, err := manifest.Decode(`{"value":` + args[2] + "}")
	ts.Check(err)
	if got, found := s.field(ts, args[0], args[1]); !found || !reflect.DeepEqual(got, wanted["value"]) {
		text, _ := json.Marshal(got)
		ts.Fatalf("it is %s", text)
	}
}

func (s *script) lacks(ts *testscript.TestScript, args []string) {
	if got, found := s.field(ts, args[0], args[1]); found {
		ts.Fatalf("it is %v", got)
	}
}

func (s *script) count(ts *testscript.TestScript, args []string) {
	if strconv.Itoa(len(s.objects)) != args[0] {
		ts.Fatalf("there are %d resources", len(s.objects))
	}
}

func (s *script) untouched(ts *testscript.TestScript, _ []string) {
	entries, err := os.ReadDir(s.outside)
	ts.Check(err)
	now := files{}
	for _, entry := range entries {
		now[entry.Name()] = read(s.t, filepath.Join(s.outside, entry.Name()))
	}
	if s.called.Load() || !reflect.DeepEqual(now, outsideFiles()) {
		ts.Fatalf("it reached outside the repository")
	}
}
