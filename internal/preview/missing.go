package preview

import (
	"maps"
	"regexp"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

// The providers of the Secrets Store CSI driver name a file in one of these.
var storeFile = regexp.MustCompile(`\b(?:objectName|objectAlias|fileName|path)"?:[ \t]*["']?([\w.-]+)["']?[ \t]*(?:[\n,}]|$)`)

// generateMissing makes what a pod cannot start without.
func (s *stock) generateMissing() {
	if !s.GenerateMissing {
		return
	}
	// Random text is no registry's login and no certificate.
	never := map[string]bool{s.TLSSecret: true}
	required := map[string][]string{}
	for object := range s.each() {
		if !manifest.IsNeverApplied(object) {
			s.noteRequired(object, required, never)
		}
	}
	for name := range until(s.draft, slices.Sorted(maps.Keys(required))) {
		if !never[name] {
			s.completeSecret(name, required[name])
		}
	}
}

// noteRequired makes the ServiceAccounts at once, and lists the Secrets with the keys that are asked for.
func (s *stock) noteRequired(object manifest.Object, required map[string][]string, never map[string]bool) {
	kind := manifest.KindFor(object)
	s.replaceStoreVolumes(object, required)
	for _, reference := range manifest.References(object) {
		switch isSecret := reference.Kind == "Secret"; {
		case reference.Optional || reference.Namespace != "" && reference.Namespace != s.Namespace:
		case isSecret && (reference.Pull || kind.Role == manifest.Route || kind.Role == manifest.Listener):
			never[reference.Name] = true
		case isSecret && (manifest.RunsPods(object) || len(s.lost.Of("Secret", reference.Name)) > 0):
			required[reference.Name] = append(required[reference.Name], "")
		case reference.Kind == "ServiceAccount":
			before := len(s.made)
			if account := s.writable(reference.Kind, reference.Name); len(s.made) > before {
				s.note(generateMissing, account, Generated, "")
			}
		}
	}
	if !manifest.RunsPods(object) {
		return
	}
	for _, read := range manifest.Reads(object) {
		if read.Kind == "Secret" && !read.Optional {
			required[read.Name] = append(required[read.Name], read.Keys...)
			if len(read.Keys) == 0 {
				required[read.Name] = append(required[read.Name], allKeys)
			}
		}
	}
}

// allKeys stands among a Secret's required keys where a pod takes all that there are.
const allKeys = "*"

func (s *stock) completeSecret(name string, keys []string) {
	sources := s.lost.Of("Secret", name)
	if slices.ContainsFunc(sources, func(source manifest.Object) bool { return manifest.KindFor(source).Role == manifest.Certificate }) {
		return
	}
	secret := s.writable("Secret", name)
	if secret == nil || name == ValuesSecret {
		return
	}
	theirs := manifest.Content{HasMore: true}
	if len(sources) > 0 {
		theirs = manifest.ContentOf(sources[0], name)
	}
	isNew := s.byName[[2]string{"Secret", name}] != nil
	if isNew {
		s.note(generateMissing, secret, Generated, "")
	}
	if isNew && theirs.HasMore && slices.Contains(keys, allKeys) {
		s.note(generateMissing, secret, HasUnknownKeys, "")
	}
	keys = slices.AppendSeq(keys, maps.Keys(theirs.Keys))
	slices.Sort(keys)
	has := manifest.ContentOf(secret, name).Keys
	for key := range until(s.draft, slices.Compact(keys)) {
		if _, isThere := has[key]; isThere || !supply.IsKey(key) {
			continue
		}
		// A template may spell out what is no secret, such as a port.
		if written := theirs.Keys[key]; written != nil && len(address.Credentials(address.Setting{Key: key, Value: *written}, true)) == 0 {
			s.write(secret, key, supply.Value{Text: *written})
			continue
		}
		s.spendOnText(name)
		s.noteRandom(generateMissing)
		s.write(secret, key, supply.Value{Text: s.Random.Value("secret", manifest.WithoutHash(name), key), IsGenerated: true})
		s.note(generateMissing, secret, GotRandomValue, key)
	}
}

// replaceStoreVolumes is for the volumes of a SecretProviderClass that was dropped. The kubelet could not mount those.
func (s *stock) replaceStoreVolumes(object manifest.Object, required map[string][]string) {
	const kind = "SecretProviderClass"
	for _, pod := range manifest.Pods(object) {
		for _, volume := range manifest.List(pod.Value, "spec", "volumes") {
			class := manifest.Text(volume, "csi", "volumeAttributes", "secretProviderClass")
			if class == "" || len(s.present.Of(kind, class)) > 0 || s.provided.has(s.ctx, s.built.Move, kind, class) {
				continue
			}
			name := class + "-files"
			delete(manifest.Map(volume), "csi")
			manifest.Map(volume)["secret"] = map[string]any{"secretName": name}
			s.note(generateMissing, object, LostStoreVolume, "")
			if _, isKnown := required[name]; isKnown {
				continue
			}
			for _, text := range manifest.Texts(anyList(s.lost.Of(kind, class)), "*.spec.parameters.objects *.spec.parameters.secrets") {
				s.spendOnText(text)
				for _, match := range storeFile.FindAllStringSubmatch(text, -1) {
					required[name] = append(required[name], match[1])
				}
			}
		}
	}
}

func anyList[T any](items []T) (list []any) {
	for _, item := range items {
		list = append(list, item)
	}
	return list
}
