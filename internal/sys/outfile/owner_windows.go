package outfile

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where a file takes its permissions from its directory.
func keepOwner(*os.File, fs.FileInfo) {}
