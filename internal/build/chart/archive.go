package chart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

// pack makes a dependency an archive, as helm does. Unpacked, it would come under its parent's .helmignore.
func pack(files []file) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: "chart/" + f.name, Mode: 0o644, Size: int64(len(f.data))}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), zipped.Close())
	return out.Bytes(), err
}

// unpackSome returns the files of an archive whose names have one of the endings, also those before a fault.
func (l *Loader) unpackSome(data []byte, endings ...string) ([]file, error) {
	zipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var files []file
	for archive := tar.NewReader(zipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err == nil {
			err = l.spend(header.Name, perEntry+limit.Size(min(header.Size, int64(l.Limits.RemoteSize))))
		}
		if err != nil {
			return files, err
		}
		name := nameInChart(header.Name)
		if !slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
			continue
		}
		content, err := io.ReadAll(archive)
		if err != nil {
			return files, err
		}
		files = append(files, file{name, content})
	}
}

// repack returns an archive with each file as edit has it. Where edit changes nothing, that is the archive itself.
func (l *Loader) repack(data []byte, edit func(file) ([]byte, error)) ([]byte, error) {
	zipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	// Helm limits the size of each file in a chart, so a large dependency has to stay compressed.
	rezipped, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed) // The level is valid.
	from, to := tar.NewReader(zipped), tar.NewWriter(rezipped)
	differs := false
	for {
		header, err := from.Next()
		switch {
		case errors.Is(err, io.EOF) && !differs:
			return data, nil
		case errors.Is(err, io.EOF):
			err = errors.Join(to.Close(), rezipped.Close())
			return out.Bytes(), err
		case err != nil:
			return nil, err
		}
		if err := l.spend(header.Name, perEntry+limit.Size(min(header.Size, int64(l.Limits.RemoteSize)))); err != nil {
			return nil, err
		}
		content, err := io.ReadAll(from)
		if err != nil {
			return nil, err
		}
		edited, err := edit(file{nameInChart(header.Name), content})
		if err != nil {
			return nil, err
		}
		differs = differs || !bytes.Equal(edited, content)
		header.Size = int64(len(edited))
		if err := to.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := to.Write(edited); err != nil {
			return nil, err
		}
	}
}

// nameInChart drops the first directory of an archive's entry, as helm does. That takes an archive from Windows too.
func nameInChart(entry string) string {
	separator := "/"
	if strings.Contains(entry, `\`) {
		separator = `\`
	}
	_, name, _ := strings.Cut(entry, separator)
	return path.Clean(strings.ReplaceAll(name, separator, "/"))
}
