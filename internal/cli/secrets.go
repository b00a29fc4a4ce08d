package cli

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/sys/redact"
)

// secrets returns the command line's values that are not known to be harmless.
func (c *call) secrets() redact.Secrets {
	flags, _ := c.words("flags") // with an error, nothing has run
	testFlags, _ := c.words("testflags")
	flags = append(flags, strings.Fields(os.Getenv("GOFLAGS"))...)
	// A proposer's line may set its own key, as in KEY=VALUE agent.
	env := slices.DeleteFunc(strings.Fields(c.flags.String("proposer")), func(word string) bool { return !strings.Contains(word, "=") })
	env = append(env, c.flags.StringSlice("env")...)
	return slices.Concat(redact.InEnv(env), redact.InFlags(flags), redact.InFlags(testFlags), redact.InArguments(c.program, c.Dir))
}

// hideSecrets takes those out of the report, which people attach to pull requests.
func (c *call) hideSecrets() {
	r, secrets := c.Report, c.secrets()
	if len(secrets) == 0 {
		return
	}
	secrets = secrets.Without(c.ownSource())
	hideIn(reflect.ValueOf(r), "", secrets)
	if r.Options != nil {
		testFlags, _ := c.words("testflags")
		r.Options.TestFlags = strings.Join(redact.Flags(testFlags), " ")
	}
	for name, data := range r.Files {
		if name == patch.FileName { // the user's source, which apply must write exactly
			continue
		}
		if hidden := hideInFile(data, secrets); hidden != nil {
			r.Files[name] = hidden
			delete(r.Decoded, name)
		}
	}
}

func (c *call) ownSource() (source []byte) {
	if c.Project == nil {
		return nil
	}
	for _, pkg := range c.Project.Own {
		for _, name := range pkg.GoFiles {
			data, _ := os.ReadFile(filepath.Join(pkg.Dir, name))
			source = append(source, data...)
		}
	}
	return source
}

// isOwnPhrase looks in pitstop's executable, which holds the text of all its
// messages. That is public, so what stands there gives no secret away.
func isOwnPhrase(phrase string) bool { return bytes.Contains(executable(), []byte(phrase)) }

var executable = sync.OnceValue(func() []byte {
	path, _ := os.Executable()
	data, _ := os.ReadFile(path) // without it, more is hidden
	return data
})

// messages are the fields of a report, at any depth, that may quote what a child printed.
var messages = []string{"Summary", "Error", "Warnings", "Against", "Detail", "Details", "Reason", "Fault", "Note", "Settle"}

// hideIn changes the strings below v, which is in the named field.
func hideIn(v reflect.Value, field string, secrets redact.Secrets) {
	switch v.Kind() {
	case reflect.Pointer:
		hideIn(v.Elem(), field, secrets)
	case reflect.Slice:
		for i := range v.Len() {
			hideIn(v.Index(i), field, secrets)
		}
	case reflect.Struct:
		for f, value := range v.Fields() {
			if f.IsExported() {
				hideIn(value, f.Name, secrets)
			}
		}
	case reflect.String:
		if slices.Contains(messages, field) {
			v.SetString(secrets.Text(v.String(), isOwnPhrase))
		} else if field == "Name" { // of a sub-benchmark, or of a region in a trace
			v.SetString(string(secrets.Data([]byte(v.String()))))
		}
	}
}

// hideInFile returns nil if there is nothing to hide. A profile's labels are the program's to choose.
func hideInFile(data []byte, secrets redact.Secrets) []byte {
	reader, notPacked := gzip.NewReader(bytes.NewReader(data))
	if notPacked == nil {
		data, _ = io.ReadAll(reader)
	}
	hidden := secrets.Data(data)
	if bytes.Equal(hidden, data) {
		return nil
	}
	if notPacked != nil {
		return hidden
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Write(hidden)
	w.Close()
	return packed.Bytes()
}
