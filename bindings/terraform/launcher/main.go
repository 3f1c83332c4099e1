// Command launcher makes one file of the provider and its shared libraries, because Terraform installs one file and
// Debian has no static simdjson. build.sh appends them to it as a zip archive, and it runs them from memory.
package main

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

func main() {
	log.Fatalf("terraform-provider-kubelith cannot start: %v", launch())
}

// launch returns only if it fails.
func launch() error {
	archive, err := zip.OpenReader("/proc/self/exe")
	if err != nil {
		return err
	}
	self, err := unix.Open("/proc/self/exe", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	var program string
	var libraries []string
	for _, file := range archive.File {
		switch {
		case file.Name == "provider":
			program, err = intoMemory(self, file)
		case strings.HasPrefix(file.Name, "lib/"):
			var library string
			library, err = intoMemory(self, file)
			libraries = append(libraries, library)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	// The loader does not look for a library that it already has under that soname.
	if err := os.Setenv("LD_PRELOAD", strings.Join(append(libraries, os.Getenv("LD_PRELOAD")), " ")); err != nil {
		return err
	}
	return unix.Exec(program, os.Args, os.Environ())
}

// intoMemory gives a path to a copy of an uncompressed file of the archive, which lasts as long as the process.
func intoMemory(archive int, file *zip.File) (string, error) {
	offset, err := file.DataOffset()
	if err != nil {
		return "", err
	}
	memory, err := unix.MemfdCreate(file.Name, 0)
	if err != nil {
		return "", err
	}
	for end := offset + int64(file.UncompressedSize64); offset < end; {
		if sent, err := unix.Sendfile(memory, archive, &offset, int(end-offset)); sent <= 0 {
			return "", cmp.Or(err, io.ErrUnexpectedEOF)
		}
	}
	return fmt.Sprintf("/proc/self/fd/%d", memory), nil
}
