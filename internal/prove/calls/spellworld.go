package calls

import (
	"fmt"

	"github.com/pitstop/pitstop/internal/prove/overlaid/fixed"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

const filesHelper = `// witnessFiles returns the mode and the data of each file below the working folder.
func witnessFiles() map[string]string {
	files := map[string]string{}
	filepath.Walk(".", func(name string, info os.FileInfo, err error) error {
		if err == nil && name != "." {
			files[name+": mode"] = info.Mode().String()
			if info.Mode().IsRegular() {
				data, _ := os.ReadFile(name)
				files[name] = string(data)
			}
		}
		return nil
	})
	return files
}
`

var writeHelper = fmt.Sprintf(`var witnessTime = time.Unix(%d, 0)

// witnessWrite writes a file, each time with a later date.
func witnessWrite(name, data string) {
	os.MkdirAll(filepath.Dir(name), 0777)
	if os.WriteFile(name, []byte(data), 0666) == nil {
		os.Chtimes(name, witnessTime, witnessTime)
		witnessTime = witnessTime.Add(2 * time.Second)
	}
}
`, harness.FirstFileTime)

// enterFolder starts a case in an empty folder, which stands in for the user's own too.
func (w *speller) enterFolder(first bool) {
	w.line("t.Chdir(t.TempDir())")
	if first {
		w.line("t.Setenv(\"HOME\", \".\")\nt.Setenv(\"TMPDIR\", \".\")")
	}
}

// prepare writes what happens in the world before a call.
func (w *speller) prepare(call harness.Call) {
	if call.Wait > 0 {
		w.line("%s(%d) // %v", w.using("time.Sleep", "time"), call.Wait, call.Wait)
	}
	for _, setting := range call.Settings {
		w.set(setting)
	}
	for _, file := range call.Files {
		if file.Remove {
			w.line("%s(%s)", w.using("os.Remove", "os"), w.quote(file.Name))
			continue
		}
		if file.Link != "" {
			w.line("%s(%s, %s)", w.using("os.Symlink", "os"), w.quote(file.Link), w.quote(file.Name))
			continue
		}
		w.helpers[w.using(writeHelper, "os", "path/filepath", "time")] = true
		w.line("witnessWrite(%s, %s)", w.quote(file.Name), w.text(file.Data))
	}
}

// withFixedClock gives a test's body the clock that the harness had.
func (w *speller) withFixedClock(body string) string {
	start := w.using("synctest.Test(t, func(t *testing.T) {\ntime.Sleep(time.Until("+fixed.Start+"))\n", "testing/synctest", "time")
	return start + body + "})\n"
}
