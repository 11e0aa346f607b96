package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the version",
		Long:              "Print the version, and the Go release and platform that schedscope was built for.",
		Args:              takes(0, 0, "no arguments"),
		ValidArgsFunction: freeText,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(command.OutOrStdout(), "schedscope version", version())
			return err
		},
	}
}

// release is set by scripts/release, through the linker.
var release string

// version is the release, or else what the go command stamped into the binary: a tag, or the commit's pseudo-version.
func version() string {
	stamped := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		stamped = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", cmp.Or(release, stamped, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
