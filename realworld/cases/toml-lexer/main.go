// Parses a configuration file.
package main

import (
	"fmt"
	"strings"

	"github.com/pelletier/go-toml"
	"github.com/schedscope/schedscope/realworld/load"
)

func main() {
	var config strings.Builder
	for i := range 50 {
		fmt.Fprintf(&config, "[servers.host%d]\nname = \"host %d\"\nenabled = true\n", i, i)
		config.WriteString("roles = [\"web\", \"cache\", \"queue\"]\nport = 8080\n\n")
	}
	load.Run(1, func(_, _ int) error {
		_, err := toml.Load(config.String())
		return err
	})
}
