version: "2"
run:
  build-tags: [e2e, modules]
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - intrange
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    rules:
      # An example cleans up as users' programs do, and keeps nothing that it writes.
      - path: ^examples/
        source: ^\s*defer .*\.(Close|Remove)\(
        linters: [errcheck]
  settings:
    errcheck:
      exclude-functions:
        # Messages and progress: there is nowhere else to report that they failed.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    staticcheck:
      # Errors are shown to users, as sentences that say what to do next.
      checks: [all, -ST1005]
formatters:
  enable:
    - gofmt
