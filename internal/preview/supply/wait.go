package supply

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// A step that has succeeded tells a small server, which keeps a mark. Other pods wait for that. So no pod needs the
// API server, and none shares a volume with one that may be on another node.

// MarksName is that of the server of marks.
const MarksName = "kustomize-preview-setup"

// The containers that pods gain.
const (
	WaitContainer = "kustomize-preview-wait"
	doneContainer = "kustomize-preview-done"
)

const (
	marksPort = 8080
	marksURL  = "http://" + MarksName + ":8080"
	// Its musl build is static, so that its shell runs in any other image.
	helperImage = "library/busybox:1.37.0-musl"
	helperUser  = "65532"
	sharedDir   = "/kustomize-preview"
)

// A request for /cgi-bin/mark?KEY=VALUE has /marks/KEY answer VALUE.
const marksScript = `mkdir -p /data/marks /tmp/www/cgi-bin
ln -sfn /data/marks /tmp/www/marks
cat >/tmp/www/cgi-bin/mark <<'END'
#!/bin/sh
case $QUERY_STRING in *[!a-z0-9.=-]*) exit 1 ;; esac
echo "${QUERY_STRING#*=}" >"/data/marks/${QUERY_STRING%%=*}" && sync /data/marks/* && printf 'Content-Type: text/plain\r\n\r\n'
END
chmod +x /tmp/www/cgi-bin/mark
trap exit TERM
httpd -f -p 8080 -h /tmp/www &
wait $!
`

// The first argument of await is the seconds from $start after which to go on anyway, or 0.
const awaitScript = `trap 'exit 1' TERM
await() {
  limit=$1; echo "waiting for $2"; shift 2
  until "$@" >/dev/null 2>&1; do
    if [ $limit -gt 0 ] && [ $(date +%s) -gt $((start + limit)) ]; then echo "going on without it"; return; fi
    sleep 0.3
  done
}
`

func (m Maker) helperUser() string {
	if m.AssignsUsers || slices.ContainsFunc(m.Services, func(s Service) bool { return s.RunAsUser == AnyUser }) {
		return AnyUser
	}
	return helperUser
}

// Helper returns the image of the containers that wait.
func (m Maker) Helper() string { return cmp.Or(m.HelperImage, m.registry()+"/"+helperImage) }

func (m Maker) helper(name, script string) fields {
	helper := container(name, m.Helper(), script, "8Mi", "64Mi")
	if uid, err := strconv.Atoi(m.helperUser()); err == nil {
		manifest.Map(helper, "securityContext")["runAsUser"] = number(uid)
	}
	return helper
}

// DataIDs has a word for each service, which changes whenever that starts empty.
func (m Maker) DataIDs() []string {
	var ids []string
	for _, s := range m.Services {
		ids = append(ids, s.dataID(m.Random))
	}
	slices.Sort(ids)
	return ids
}

// MarksServer returns its resources.
func (m Maker) MarksServer(storage string) []manifest.Object {
	return m.resourcesOf(server{
		name: MarksName, dataID: manifest.Hash(storage + m.helperUser()), storage: storage, runAsUser: m.helperUser(),
		container: m.helper("marks", marksScript), ports: []int{marksPort},
	})
}

// Address is a Service's name and port.
type Address struct {
	Host string
	Port int
}

// Wait builds the script of a container that waits. A limit is in seconds, and 0 is none.
type Wait struct{ script strings.Builder }

// ForServers waits until each takes connections.
func (w *Wait) ForServers(limit int, servers ...Address) {
	if len(servers) > 0 {
		w.script.WriteString("start=$(date +%s)\n")
	}
	for _, server := range servers {
		fmt.Fprintf(&w.script, "await %d %s nc -w 2 %[2]s %d -e true\n", limit, server.Host, server.Port)
	}
}

// ForStep waits until the Job of that name has succeeded as the step with that index.
func (w *Wait) ForStep(limit, index int, job string) {
	fmt.Fprintf(&w.script, "start=$(date +%%s)\nawait %d %s sh -c 'timeout 3 wget -qO- %s/marks/step-%d | grep -qxF %[2]s'\n", limit, job, marksURL, index)
}

// Waiter returns the container.
func (m Maker) Waiter(w *Wait) map[string]any {
	return m.helper(WaitContainer, awaitScript+w.script.String())
}

// The mark of a step with once has the DataIDs that it ran on. It runs again if one of those has been replaced, and not if
// a service was only added or removed. Only a clear answer counts: to seed twice, or not at all, would both be wrong.
const onceScript = `cp /bin/sh ` + sharedDir + `/sh
ask() { past=$(timeout 3 wget -O- -q ` + marksURL + `/marks/once-%s 2>&1) || { echo "$past" | grep -q ' 404 ' && past=never; }; }
lacks() { for id in $(echo $2 | tr . ' '); do case .$1. in *.$id.*) ;; *) return 0 ;; esac; done; return 1; }
await 0 'its mark' ask
if [ "$past" != never ] && ! { lacks "$past" "$NOW" && lacks "$NOW" "$past"; }; then touch ` + sharedDir + `/done; fi
`

func markLine(key, value string) string {
	return fmt.Sprintf("await 0 %s timeout 3 wget -qO- \"%s/cgi-bin/mark?%s=%s\"\n", MarksName, marksURL, key, value)
}

// Sequence makes a Job's pod wait, run its containers one after another, and then leave its mark.
func (m Maker) Sequence(pod map[string]any, w *Wait, index int, step Step) {
	containers := slices.Concat(manifest.List(pod, "initContainers"), manifest.List(pod, "containers"))
	key, start := fmt.Sprint("step-", index), awaitScript+"NOW="+strings.Join(m.DataIDs(), ".")+"\n"
	// After a revert, the mark may still have this Job's name.
	before, after := markLine(key, "started")+w.script.String(), markLine(key, "$JOB")
	if step.Once {
		before, after = before+fmt.Sprintf(onceScript, step.ID), markLine("once-"+step.ID, "$NOW")+after
	}
	waiter, done := m.helper(WaitContainer, start+before), m.helper(doneContainer, start+after)
	if step.Once {
		skipWhenDone(pod, waiter, containers)
	}
	// The Job's name has the hash of this spec, so the spec cannot have the name.
	done["env"] = list{fields{"name": "JOB", "valueFrom": fields{"fieldRef": fields{"apiVersion": "v1", "fieldPath": "metadata.labels['job-name']"}}}}
	pod["initContainers"], pod["containers"] = append(list{waiter}, containers...), list{done}
}

func skipWhenDone(pod, waiter fields, containers list) {
	const volume, wrapper = "kustomize-preview", `if [ -e ` + sharedDir + `/done ]; then echo 'This step has run before.'; else exec "$@"; fi`
	mount := func(container fields) {
		container["volumeMounts"] = append(manifest.List(container, "volumeMounts"), fields{"name": volume, "mountPath": sharedDir})
	}
	pod["volumes"] = append(manifest.List(pod, "volumes"), fields{"name": volume, "emptyDir": fields{}})
	mount(waiter)
	for _, container := range manifest.Maps(containers, "*") {
		if command := manifest.List(container, "command"); len(command) > 0 && container["restartPolicy"] == nil {
			container["command"] = append(list{sharedDir + "/sh", "-c", wrapper, "once"}, command...)
			mount(container)
		}
	}
}
