package player

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// mostFiles is how many files one call has, and largestFile how large one may be.
	mostFiles, largestFile = 32, 1 << 20
	// mostFilesRead is how many of them it may have read without naming them.
	mostFilesRead = 4
	longestPath   = 400
)

// randomPart matches what os.MkdirTemp adds to a name.
var randomPart = regexp.MustCompile(`\d{6,}`)

// marked replaces the folder of temporary files in a path with TempMark.
func (p *player) marked(text string) string {
	rest, ok := strings.CutPrefix(text, p.Temp+"/")
	if !ok {
		return text
	}
	return TempMark + "/" + randomPart.ReplaceAllString(rest, "")
}

// caseDir holds the temporary files of the case that is running.
func (p *player) caseDir() string { return filepath.Join(p.Temp, "case") }

func (p *player) unmarked(text string) string {
	if rest, ok := strings.CutPrefix(text, TempMark); ok {
		return p.caseDir() + rest
	}
	return text
}

func within(dir, path string) bool {
	path, err := filepath.Abs(path)
	return err == nil && strings.HasPrefix(path+"/", dir+"/")
}

// isForeign reports whether a case has no business with a file: the confinement
// decides what comes of it, or it is a test's, whose name is another in each process.
func (p *player) isForeign(path string) bool {
	return !within(p.Root, path) && !within(p.caseDir(), path) && path != os.DevNull
}

// addFilesNamed gives a step the files that the strings in an argument name, as they are before the call.
func (r *recorder) addFilesNamed(step *Step, v Value) {
	for _, elem := range v.Elems[:min(len(v.Elems), mostFiles)] {
		r.addFilesNamed(step, elem)
	}
	if v.Form != Text || v.Text == "" || len(v.Text) > longestPath {
		return
	}
	if !strings.HasPrefix(v.Text, TempMark) {
		r.addFile(step, v.Text)
		return
	}
	// A call may create the file, so its folder must be there. A folder is an input with all that it holds.
	path := r.temporary[v.Text]
	r.addFile(step, filepath.Dir(path))
	filepath.WalkDir(path, func(path string, _ fs.DirEntry, _ error) error {
		r.addFile(step, path)
		return nil
	})
}

// addFilesRead adds those of the user's files that a call has used.
func (r *recorder) addFilesRead(step *Step, paths []string) {
	most := len(step.Files) + mostFilesRead
	for _, path := range paths {
		if len(step.Files) < most && within(r.Root, path) {
			r.addFile(step, path)
		}
	}
}

func (r *recorder) addFile(step *Step, path string) {
	isOurs := within(r.Root, path) || within(r.Temp, path)
	if len(step.Files) >= mostFiles || !isOurs {
		return
	}
	info, err := os.Lstat(path)
	if err != nil || info.Size() > largestFile {
		return
	}
	path, _ = filepath.Abs(path)
	file := File{Path: r.marked(path), IsDir: info.IsDir(), Write: within(r.Temp, path)}
	if slices.ContainsFunc(step.Files, func(f File) bool { return f.Path == file.Path }) {
		return
	}
	if file.IsDir && file.Write && path != r.Temp {
		step.Files = append(step.Files, file)
	}
	if !info.Mode().IsRegular() {
		return
	}
	if data, err := os.ReadFile(path); err == nil {
		file.Text = string(data)
		step.Files = append(step.Files, file)
	}
}

// firstDate is later than any real file's.
var firstDate = time.Date(2040, 1, 1, 0, 0, 0, 0, time.UTC)

// writeFile dates each file later than the last, so that a cache that goes by dates sees every change.
func (p *play) writeFile(path, text string) {
	p.writes++
	date := firstDate.Add(time.Duration(p.Serial)*time.Minute + time.Duration(p.writes)*time.Second)
	os.MkdirAll(filepath.Dir(path), 0o777)
	if os.WriteFile(path, []byte(text), 0o666) != nil || os.Chtimes(path, date, date) != nil {
		p.unusable = true
	}
}

func (p *play) placeFiles(files []File) {
	for _, file := range files {
		path := p.unmarked(file.Path)
		if !file.Write {
			continue
		}
		p.usedFiles = true
		if file.IsDir {
			os.MkdirAll(path, 0o777)
			continue
		}
		if _, saved := p.replaced[path]; !saved && !within(p.Temp, path) {
			original, _ := os.ReadFile(path)
			p.replaced[path] = string(original)
		}
		p.writeFile(path, file.Text)
	}
}

// filesLeft returns the text of the case's temporary files, by their marked paths, and puts all files back.
func (p *play) filesLeft() map[string]string {
	files := map[string]string{}
	filepath.WalkDir(p.caseDir(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), streamPrefix) {
			data, _ := os.ReadFile(path)
			files[TempMark+strings.TrimPrefix(path, p.caseDir())] = string(data)
		}
		return nil
	})
	entries, _ := os.ReadDir(p.caseDir())
	for _, entry := range entries {
		os.RemoveAll(filepath.Join(p.caseDir(), entry.Name()))
	}
	os.MkdirAll(p.caseDir(), 0o777)
	for path, original := range p.replaced {
		p.writeFile(path, original)
	}
	os.Chdir(p.dir)
	return files
}
