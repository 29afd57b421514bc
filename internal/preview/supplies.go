package preview

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
	"github.com/kustomize-preview/kustomize-preview/internal/text/secret"
)

// The parameters by which a preview gets its own of what production is given.
const (
	services        = "services"
	set             = "set"
	setup           = "setup"
	generateMissing = "generateMissing"
)

// Supplies are those parameters, read.
type Supplies struct {
	supply.Maker
	Set             []supply.Assignment
	Setup           []supply.Step
	GenerateMissing bool
	// Provided has Kind/name globs.
	Provided []string
}

func (s *Supplies) supplies() bool {
	return len(s.Services)+len(s.Set)+len(s.Setup) > 0 || s.GenerateMissing
}

var imagePrefix = regexp.MustCompile(`^([a-zA-Z0-9][\w.:/@-]*)?$`)

func (s *Settings) readSupplies(app application.Application, r *application.Reader) {
	given := app.Parameters
	r.Text(application.FileParameter, given.File)
	s.Maker = supply.Maker{
		Into: s.Namespace, Random: app.Random, AssignsUsers: app.HasAPI("security.openshift.io/v1"),
		ImageMirror: r.Text("imageMirror", given.ImageMirror), HelperImage: r.Text("helperImage", given.HelperImage),
	}
	for _, image := range [][2]string{{"imageMirror", s.ImageMirror}, {"helperImage", s.HelperImage}} {
		if len(image[1]) > 400 || !imagePrefix.MatchString(image[1]) || strings.Contains(image[1], "://") {
			r.Refuse(image[0], secret.MaskURLs(image[1]), "is no name in a registry; write it with no scheme")
		}
	}
	s.Services = supply.ReadServices(r, given.Services, s.AssignsUsers)
	s.Set = supply.ReadSet(r, given.Set, s.Services)
	s.Setup = supply.ReadSetup(r, given.Setup, s.Services)
	supply.OpenWhereNoPasswordIsGiven(s.Services, s.Set, s.Setup)
	for i := range s.Services {
		s.Services[i].Storage = s.cappedStorage(s.Services[i].Storage)
	}
	s.GenerateMissing = r.On(generateMissing, given.GenerateMissing)
	s.Provided = readGlobs("provided", given.Provided, r)
	if s.Namespace == "" && (s.supplies() || len(s.Provided) > 0) {
		r.Fail(application.Invalid("ownNamespace", "services, set, setup, generateMissing and provided need it to be true, since what they make has to go with the preview"))
	}
}

// cappedStorage applies maxRequests before a claim is named after its size.
func (s *Settings) cappedStorage(size string) string {
	asked, _ := manifest.Quantity(size) // What is no quantity has been refused.
	if most, hasCap := manifest.Quantity(s.MaxRequests["storage"]); hasCap && asked.Cmp(most) > 0 {
		return s.MaxRequests["storage"]
	}
	return size
}

// replacedHosts maps each host that a service replaces to its name.
func (s *Supplies) replacedHosts() map[string]string {
	hosts := map[string]string{}
	for _, service := range s.Services {
		for _, host := range service.Replaces {
			hosts[host] = service.Name
		}
	}
	return hosts
}

// supplying is what the steps that supply a preview hand on to each other.
type supplying struct {
	steps []*step
	// given has the values that were written into a resource, by its kind and name, and then by their key. One that starts with / is
	// for the resource as a whole.
	given map[[2]string]map[string]supply.Value
	// users are the lasting workloads that were given a service.
	users []user
	// brought are the servers of data that the manifests have, and isServer their workloads.
	brought  []supply.Address
	isServer map[manifest.ID]bool
	// keyUser is the first parameter that has taken a random value.
	keyUser string
	spent   int
}

type user struct {
	workload manifest.Object
	services []string
}

func (d *draft) noteGiven(holder manifest.Object, key string, value supply.Value) {
	d.noteGivenTo([2]string{manifest.Text(holder, "kind"), manifest.NameOrStem(holder)}, key, value)
}

func (d *draft) noteGivenTo(holder [2]string, key string, value supply.Value) {
	if d.given == nil {
		d.given = map[[2]string]map[string]supply.Value{}
	}
	if d.given[holder] == nil {
		d.given[holder] = map[string]supply.Value{}
	}
	d.given[holder][key] = value
}

func (d *draft) noteRandom(parameter string) { d.keyUser = cmp.Or(d.keyUser, parameter) }

// requireKey comes last, so that a fault in the parameters shows without a key too.
func (d *draft) requireKey() error {
	if d.keyUser == "" {
		return nil
	}
	return d.Random.Err("parameter " + d.keyUser)
}

// addFirst puts resources right after the Namespace. A pod that comes before its Secret waits for the kubelet's next try.
func (d *draft) addFirst(objects ...manifest.Object) {
	at := slices.IndexFunc(d.objects, func(object manifest.Object) bool { return manifest.Is(object, "", "Namespace") })
	d.objects = slices.Insert(d.objects, at+1, objects...)
}

// giveValues runs once detachFrom has dropped what fetches Secrets, and before it cuts the addresses that are left.
func (d *draft) giveValues() error {
	if !d.supplies() {
		return nil
	}
	s := d.newStock()
	if err := s.applySet(); err != nil {
		return err
	}
	if err := s.addCommands(); err != nil {
		return err
	}
	d.hideStepsFromServices()
	s.generateMissing()
	d.noteUsers()
	d.addFirst(s.made...)
	return nil
}

// isLasting is true for a workload whose pods are replaced when its template changes.
func isLasting(object manifest.Object) bool {
	kind := manifest.KindFor(object)
	return kind.Pods != "" && kind.Role != manifest.Task && (kind.Replicas != "" || kind.Role == manifest.NodeAgent)
}

// noteUsers also has a workload restart when a value that it was given changes. A pod reads its variables only once.
func (d *draft) noteUsers() {
	for object := range d.each() {
		if len(d.given) == 0 || !isLasting(object) {
			continue
		}
		var used, texts []string
		take := func(holder [2]string, takes func(key string) bool) {
			for key, value := range d.given[holder] {
				d.spend(100 + len(key) + 2*len(value.Text) + 32*len(value.Services))
				if strings.HasPrefix(key, "/") || takes(key) {
					used = append(used, value.Services...)
					texts = append(texts, holder[0], key+"="+value.Text)
				}
			}
		}
		for read := range until(d, manifest.Reads(object)) {
			take([2]string{read.Kind, read.Name}, read.Takes)
		}
		if slices.Sort(texts); len(texts) > 0 {
			for _, pod := range manifest.Maps(object, manifest.KindFor(object).Pods) {
				manifest.Ensure(pod, "metadata", "annotations")["kustomize-preview/values"] = manifest.Hash(strings.Join(texts, "\x00"))
			}
		}
		take([2]string{manifest.Text(object, "kind"), manifest.NameOrStem(object)}, func(string) bool { return true })
		if slices.Sort(used); len(used) > 0 {
			d.users = append(d.users, user{object, slices.Compact(used)})
		}
	}
}

// setTexts returns what the entries of set spell out.
func (d *draft) setTexts() (texts []fill.Text) {
	for _, assignment := range d.Set {
		for _, part := range assignment.Value {
			texts = append(texts, fill.Text{Text: part.Text})
		}
	}
	return texts
}
