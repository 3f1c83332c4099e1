// Command launcher makes one file of the provider and its shared libraries, because Terraform installs one file and
// Debian has no static simdjson. build.sh appends them to it as a zip archive, and it runs them from memory.
package main

import (
	"archive/zip"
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
	var program string
	var libraries []string
	for _, file := range archive.File {
		switch {
		case file.Name == "provider":
			program, err = intoMemory(file)
		case strings.HasPrefix(file.Name, "lib/"):
			var library string
			library, err = intoMemory(file)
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

// intoMemory gives a path to a copy of the file, which lasts as long as the process.
func intoMemory(file *zip.File) (string, error) {
	contents, err := file.Open()
	if err != nil {
		return "", err
	}
	descriptor, err := unix.MemfdCreate(file.Name, 0)
	if err != nil {
		return "", err
	}
	path := fmt.Sprintf("/proc/self/fd/%d", descriptor)
	// A second descriptor, since Go closes that of an os.File once it is out of use.
	target, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return "", err
	}
	defer target.Close()
	_, err = io.Copy(target, contents)
	return path, err
}
