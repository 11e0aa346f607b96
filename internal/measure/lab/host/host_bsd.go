//go:build darwin || dragonfly || freebsd || netbsd || openbsd

package host

import (
	"cmp"

	"golang.org/x/sys/unix"
)

func cpuName() string {
	brand, _ := unix.Sysctl("machdep.cpu.brand_string")
	model, _ := unix.Sysctl("hw.model")
	return cmp.Or(brand, model)
}
