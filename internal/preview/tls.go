package preview

import (
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// shareCertificate applies tlsSecret.
func (d *draft) shareCertificate() error {
	const parameter = "tlsSecret"
	if d.TLSSecret == "" {
		return nil
	}
	covering := map[string]bool{}
	note := func(hosts ...string) {
		for _, host := range hosts {
			for _, name := range manifest.CoveringNames(host) {
				covering[name] = true
			}
		}
	}
	note(d.routeHosts...)
	readByPods := manifest.ReadByPods(d.objects)
	for object := range d.each() {
		note(manifest.OtherHosts(object)...)
		for _, host := range manifest.Hosts(object) {
			note(host.Name)
		}
		d.applyTo(object, parameter, d.useSharedSecret)
	}
	isForRoute := func(domain string) bool { return covering[manifest.Folded(domain)] }
	d.apply(parameter, func(object manifest.Object) Change {
		// A pod that ends TLS itself still needs its own.
		endsInPod := readByPods["Secret/"+manifest.Text(object, "spec", "secretName")]
		return when(!endsInPod && slices.ContainsFunc(manifest.Texts(object, manifest.KindFor(object).Domains), isForRoute), DroppedCertificate)
	})
	return nil
}

func (d *draft) useSharedSecret(object manifest.Object) Change {
	kind := manifest.KindFor(object)
	if kind.TLS == "" {
		return unchanged
	}
	// These end TLS with no tls field of their own.
	byAnnotation := manifest.OrdersCertificate(object) || manifest.Annotation(object, "networking.gke.io/managed-certificates") != ""
	if spec := manifest.Map(object, "spec"); byAnnotation && object["kind"] == "Ingress" && spec != nil && spec["tls"] == nil {
		spec["tls"] = []any{tlsForRules(spec)}
	}
	changed := stripMarks(object, manifest.OrderCertificate, manifest.CertificateDetail)
	for tls := range until(d, manifest.Maps(object, kind.TLS)) {
		if !endsTLS(tls) {
			continue
		}
		stripAt(tls, "certResolver domains cert-manager certificate key serverCertificate privateKey credentialNames")
		tls[kind.TLSSecret], changed = d.secretReference(kind.TLSSecret), true
	}
	return when(changed, SharedCertificate)
}

func tlsForRules(spec map[string]any) map[string]any {
	tls := map[string]any{}
	for _, host := range manifest.Texts(spec, "rules.*.host") {
		tls["hosts"] = append(manifest.List(tls, "hosts"), host)
	}
	return tls
}

// endsTLS is false where a route passes TLS on to its pods, only redirects to it, or leaves it to the mesh.
func endsTLS(tls map[string]any) bool {
	mode := strings.ToLower(manifest.Text(tls, "mode") + manifest.Text(tls, "termination"))
	onlyRedirects := tls["httpsRedirect"] != nil && len(tls) == 1
	return tls["passthrough"] != true && !strings.HasSuffix(mode, "passthrough") && mode != "istio_mutual" && !onlyRedirects
}

// secretReference names the shared Secret in the form that the key takes.
func (d *draft) secretReference(key string) any {
	switch key {
	case "certificateRefs":
		return []any{map[string]any{"kind": "Secret", "name": d.TLSSecret}}
	case "externalCertificate":
		return map[string]any{"name": d.TLSSecret}
	}
	return d.TLSSecret
}
