version: "2"
run:
  build-tags: [tools]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gochecknoglobals, gochecknoinits, gocritic, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      # Files and connections that were only read; a written file's Close is checked.
      exclude-functions:
      - (io.Closer).Close
      - (io.ReadCloser).Close
      - (net.Conn).Close
      - (net.Listener).Close
      - (*os.File).Close
      - (*net/http.Server).Close
      - (*google.golang.org/grpc.ClientConn).Close
      - (*github.com/kustomize-preview/kustomize-preview/internal/source.Tree).Close
    gocritic:
      # Paths are extended in place on purpose, as a stack.
      disabled-checks: [appendAssign]
  exclusions:
    rules:
    # Users' kustomizations still have the fields that kustomize has deprecated.
    - {path: internal/(build|cache)/, linters: [staticcheck], text: "SA1019: .*(Vars|PatchesJson6902|PatchesStrategicMerge|CommonLabels|LegacyPathAnnotation) is deprecated"}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
