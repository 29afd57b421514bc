package manifest

// IsImmutable reports whether the API server refuses to change that field of a live resource.
func IsImmutable(live Object, path Path) bool {
	kind := KindOf(Identify(live))
	return path.IsUnder(kind.Immutable) && !path.IsUnder(kind.Mutable) || live["immutable"] == true && path.IsUnder(kind.Frozen)
}
