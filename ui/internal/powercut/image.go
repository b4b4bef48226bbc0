package powercut

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Image holds everything in a folder, by relative path. Only a folder's value is nil.
type Image map[string][]byte

func readImage(folder string) (Image, error) {
	image, files := Image{}, os.DirFS(folder)
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
		case entry.IsDir():
			image[path] = nil
		default:
			image[path], err = fs.ReadFile(files, path)
		}
		return err
	})
	return image, err
}

// Save writes the image into an empty folder.
func (image Image) Save(folder string) (err error) {
	for _, path := range slices.Sorted(maps.Keys(image)) {
		if image[path] == nil {
			err = os.Mkdir(filepath.Join(folder, path), 0o700)
		} else {
			err = os.WriteFile(filepath.Join(folder, path), image[path], 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
