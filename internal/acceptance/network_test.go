package acceptance

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"io"
	"log"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"
)

// proxiedName is a host that only the tests' proxy knows.
const proxiedName = "git.example.test"

// privateHost is a host whose certificate, good for several names, nothing trusts yet.
type privateHost struct {
	*host
	authority, address string
}

func newPrivateHost(t *testing.T) privateHost {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: rand.Text()}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		DNSNames: []string{"localhost", proxiedName}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	h := newHost(t)
	h.push(t, "repo.git", base("git"))
	files{"c.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: file-42}}"}.writeTo(t, h.dir)
	server := httptest.NewUnstartedServer(h.Config.Handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return privateHost{h, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})), server.Listener.Addr().String()}
}

func remoteResource(t *testing.T, address string) upload {
	return files{"kustomization.yaml": "resources: ['" + address + "']"}.upload(t, "ARGOCD_ENV_PR=42")
}

func TestAPrivateCACountsForItsOwnHost(t *testing.T) {
	t.Parallel()
	h, other := newPrivateHost(t), newPrivateHost(t)
	certificates := tempDir(t)
	server := serve(t, []string{"ARGOCD_TLS_DATA_PATH=" + certificates}, "--allow-remote=127.0.0.1,localhost")
	byName := strings.Replace(h.address, "127.0.0.1", "localhost", 1)
	for path, want := range map[string]string{"/c.yaml": "file-42", "/repo.git//base": "git-42"} {
		request := remoteResource(t, "https://"+h.address+path)
		wantAll(t, server.render(request).failure, "certificate", "argocd-tls-certs-cm", "127.0.0.1")

		files{"127.0.0.1": other.authority + h.authority}.writeTo(t, certificates)
		wantAll(t, server.render(request).succeeded(t), want)
		wantAll(t, server.render(remoteResource(t, "https://"+byName+path)).failure, "certificate")

		files{"127.0.0.1": other.authority}.writeTo(t, certificates)
		wantAll(t, server.render(request).failure, "certificate")
		must(t, os.Remove(certificates+"/127.0.0.1"))
	}
}

func TestAPrivateCADoesNotFollowARedirect(t *testing.T) {
	t.Parallel()
	h := newPrivateHost(t)
	h.redirect("/away/", "https://"+strings.Replace(h.address, "127.0.0.1", "localhost", 1)+"/")
	certificates := files{"127.0.0.1": h.authority}.write(t)
	server := serve(t, []string{"ARGOCD_TLS_DATA_PATH=" + certificates}, "--allow-remote=127.0.0.1,localhost")
	for _, path := range []string{"/away/c.yaml", "/away/repo.git//base"} {
		request := remoteResource(t, "https://"+h.address+path)
		wantAll(t, server.render(request).failure, "certificate", "localhost")
		files{"localhost": h.authority}.writeTo(t, certificates)
		wantAll(t, server.render(request).succeeded(t), "-42")
		must(t, os.Remove(certificates+"/localhost"))
	}
}

func TestNothingIsFollowedFromHTTPSToHTTP(t *testing.T) {
	t.Parallel()
	h := newPrivateHost(t)
	plain := httptest.NewServer(h.Config.Handler)
	t.Cleanup(plain.Close)
	h.redirect("/down/", plain.URL+"/")
	server := serve(t, []string{"ARGOCD_TLS_DATA_PATH=" + files{"127.0.0.1": h.authority}.write(t)}, "--allow-remote=127.0.0.1")
	wantAll(t, server.render(remoteResource(t, plain.URL+"/repo.git//base")).succeeded(t), "git-42")
	wantAll(t, server.render(remoteResource(t, "https://"+h.address+"/down/repo.git//base")).failure, "its redirect leads to no repository")
	wantAll(t, server.render(remoteResource(t, plain.URL+"/c.yaml")).succeeded(t), "file-42")
	wantAll(t, server.render(remoteResource(t, "https://"+h.address+"/down/c.yaml")).failure, "it redirects from HTTPS to HTTP")
}

// proxy returns the URL, with a login, of a proxy that leads every request to the host.
func (h privateHost) proxy(t *testing.T) string {
	login := "me:" + canary
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		switch {
		case request.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte(login)):
			out.Header().Set("Proxy-Authenticate", `Basic realm="proxy"`)
			out.WriteHeader(http.StatusProxyAuthRequired)
		case request.Method == http.MethodConnect:
			tunnel(t, out, h.address)
		default:
			h.Config.Handler.ServeHTTP(out, request)
		}
	}))
	t.Cleanup(server.Close)
	return "http://" + login + "@" + server.Listener.Addr().String()
}

func tunnel(t *testing.T, out http.ResponseWriter, address string) {
	target, err := net.Dial("tcp", address)
	if err != nil {
		t.Error(err)
		return
	}
	defer target.Close()
	client, _, err := http.NewResponseController(out).Hijack()
	if err != nil {
		t.Error(err)
		return
	}
	defer client.Close()
	// The client reports any failure.
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(client, target) }()
	_, _ = io.Copy(target, client)
}

func TestRemoteContentComesThroughAProxy(t *testing.T) {
	t.Parallel()
	h := newPrivateHost(t)
	proxy := h.proxy(t)
	trust := "ARGOCD_TLS_DATA_PATH=" + files{proxiedName: h.authority, "127.0.0.1": h.authority}.write(t)
	for variable, scheme := range map[string]string{"HTTPS_PROXY": "https", "https_proxy": "https", "HTTP_PROXY": "http", "http_proxy": "http"} {
		t.Run(variable, func(t *testing.T) {
			server := serve(t, []string{trust, variable + "=" + proxy}, "--allow-remote="+proxiedName)
			wantAll(t, server.render(remoteResource(t, scheme+"://"+proxiedName+"/c.yaml")).succeeded(t), "file-42")
			wantAll(t, server.render(remoteResource(t, scheme+"://"+proxiedName+"/repo.git//base")).succeeded(t), "git-42")
			wantAll(t, server.render(remoteResource(t, scheme+"://other.example.test/c.yaml")).failure, "--allow-remote")
		})
	}

	wrongLogin := "HTTPS_PROXY=" + strings.Replace(proxy, "me:", "other:", 1)
	server := serve(t, []string{trust, wrongLogin, "NO_PROXY=127.0.0.1"}, "--allow-remote=127.0.0.1,"+proxiedName)
	for _, path := range []string{"/c.yaml", "/repo.git//base"} {
		wantAll(t, server.render(remoteResource(t, "https://"+h.address+path)).succeeded(t), "-42")
		failure := server.render(remoteResource(t, "https://"+proxiedName+path)).failure
		wantAll(t, failure, "fetching https://"+proxiedName)
		wantNone(t, failure, canary)
	}
}

func TestABaseWhosePageIsNoFileIsCloned(t *testing.T) {
	t.Parallel()
	h, signIn := newHost(t), newHost(t)
	tree := base("git")
	tree["plugins/kustomization.yaml"] = "resources: [generator.yaml]"
	tree["plugins/generator.yaml"] = "{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: generated}}"
	h.push(t, "repo.git", tree)
	pages := map[string]http.Handler{
		"elsewhere": http.RedirectHandler(signIn.URL+"/sign-in?state="+canary, http.StatusFound),
		"loop":      http.RedirectHandler("", http.StatusFound),
		"hang-up":   http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
		"html": http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
			out.Header().Set("Content-Type", "text/html")
			_, _ = io.WriteString(out, "\uFEFF<html>Sign in: a: b</html>")
		}),
	}
	for name, page := range pages {
		t.Run(name, func(t *testing.T) {
			repo := "/" + name + "/repo/"
			h.routes.Handle("/"+name+"/", page)
			for _, endpoint := range []string{"info/refs", "git-upload-pack"} {
				h.routes.HandleFunc(repo+endpoint, func(out http.ResponseWriter, request *http.Request) {
					request.URL.Path = "/repo.git/" + endpoint
					h.routes.ServeHTTP(out, request)
				})
			}
			wantAll(t, h.render(t, "resources: [HOST"+repo+"base]").succeeded(t), "git-42")
			wantAll(t, h.render(t, "generators: [HOST"+repo+"plugins]").succeeded(t), "generated")
		})
	}

	// What is no base either fails with both reasons.
	neither := h.render(t, "resources: [HOST/elsewhere/latest/manifests]")
	neither.refused(t, signIn.Listener.Addr().String()+" to --allow-remote", "leads to no repository")
	short := h.render(t, "resources: ['HOST/manifests?token="+canary+"']")
	short.refused(t, "/manifests answered 404")
	wantNone(t, neither.stderr+short.stderr, canary)
	if seen := signIn.requests(); seen != "" {
		t.Errorf("it reached %s", seen)
	}
}
