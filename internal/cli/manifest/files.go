// Package manifest reads Kubernetes manifests as kubectl does, and remembers
// where each field stands so that a fault can name its file and line.
package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes limits the manifests of one run: about 20,000 pools.
const MaxBytes = 16 << 20

// Extensions are those of the files that are read from a directory.
var Extensions = []string{".yaml", ".yml", ".json"}

// File is the text of one input.
type File struct {
	Name string
	Text []byte
}

// Reader reads files, directories and standard input.
type Reader struct {
	Stdin io.Reader
	// Limit bounds the size of all inputs together.
	Limit      int64
	Extensions []string
}

// Read returns each file once. A directory stands for the files below it, but
// for hidden ones, and "-" for standard input.
func (r Reader) Read(paths []string) ([]File, error) {
	var files []File
	seen, left := map[string]bool{}, r.Limit
	for _, path := range paths {
		names, err := r.expand(path)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if name = filepath.Clean(name); seen[name] {
				continue
			}
			seen[name] = true
			file, err := r.read(name, left)
			if err != nil {
				return nil, err
			}
			files, left = append(files, file), left-int64(len(file.Text))
		}
	}
	return files, nil
}

func (r Reader) expand(root string) ([]string, error) {
	if info, err := os.Stat(root); root == "-" || err != nil || !info.IsDir() {
		return []string{root}, nil
	}
	var names []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch hidden := path != "." && strings.HasPrefix(filepath.Base(path), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && slices.Contains(r.Extensions, strings.ToLower(filepath.Ext(path))):
			names = append(names, filepath.Join(root, path))
		}
		return nil
	})
	return names, err
}

func (r Reader) read(name string, left int64) (File, error) {
	source := r.Stdin
	if name == "-" {
		name = "(standard input)"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return File{}, err
		}
		defer file.Close()
		source = file
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(encoding.Nop.NewDecoder())), left+1))
	if err == nil && int64(len(text)) > left {
		err = tooLarge(r.Limit)
	}
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", name, err)
	}
	return File{name, text}, nil
}

// ErrTooLarge means that the input is past its size limit.
var ErrTooLarge = errors.New("the input is too large")

func tooLarge(limit int64) error {
	return fmt.Errorf("%w: the limit is %d MiB; split it over several runs", ErrTooLarge, limit>>20)
}
