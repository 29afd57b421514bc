package preview

import (
	"cmp"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// stripOutside has an operator's database start empty, and write to nothing but its own volume.
func (d *draft) stripOutside(object manifest.Object) Change {
	kind := manifest.KindFor(object)
	if kind.Outside == "" {
		return unchanged
	}
	fields, items := manifest.Find(object, kind.Outside), kind.OutsideItems.Find(object)
	for _, field := range append(fields, items...) {
		d.noteBackupNames(field.Value)
	}
	recovery := manifest.Map(object, "spec", "bootstrap", "recovery")
	if recovery == nil {
		recovery = manifest.Map(object, "spec", "bootstrap", "pg_basebackup")
	}
	strip(object, items)
	strip(object, fields)
	// CloudNativePG names the application's database in whichever way it starts.
	for _, field := range manifest.Find(recovery, "database owner secret") {
		manifest.Ensure(object, "spec", "bootstrap", "initdb")[field.Path.Last()] = field.Value
	}
	return when(len(fields)+len(items) > 0, LostBackups)
}

func (d *draft) noteBackupNames(value any) {
	manifest.EachText(value, func(_ manifest.Path, text string) { d.backupNames[text] = true })
}

// dropBackupSecrets drops the Secrets that only backups and replication have named.
func (d *draft) dropBackupSecrets() {
	for _, cut := range d.cuts {
		if cut.Change == DroppedBackup {
			d.noteBackupNames(cut.Object["spec"])
		}
	}
	unused := d.unnamed("Secret", d.backupNames)
	d.dropNamed("Secret", unused, DroppedBackupSecret)
}

// dropForeignParts returns the rule for what would be made in a server that the preview does not have, such as a
// queue in production's broker. Closing the pull request would delete it there.
func (d *draft) dropForeignParts() rule {
	servers := map[[2]string]bool{}
	for object := range d.each() {
		id := manifest.Identify(object)
		servers[[2]string{id.Kind, id.Name}] = true
	}
	return func(object manifest.Object) Change {
		partOf := manifest.KindFor(object).PartOf
		for _, server := range manifest.Maps(object, partOf.At) {
			isOwn := servers[[2]string{cmp.Or(manifest.Text(server, "kind"), partOf.Kind), manifest.Text(server, "name")}]
			if !isOwn || cmp.Or(manifest.Text(server, "namespace"), d.Namespace) != d.Namespace {
				return DroppedForeignPart
			}
		}
		return unchanged
	}
}
