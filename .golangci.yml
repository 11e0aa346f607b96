version: "2"
run:
  build-tags: [e2e]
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
