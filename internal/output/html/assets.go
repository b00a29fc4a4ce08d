package html

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed scripts/*.js styles templates third_party
var embedded embed.FS

// assets is the part of the page that is the same for every report.
type assets struct {
	Style             template.CSS
	Libraries, Script template.JS
	// Policy forbids the page any request, and any script but its own two.
	Policy  string
	Credits []library

	templates *template.Template
}

// A library is an entry of third_party/manifest.json, which "npm run embed" writes.
type library struct {
	Name, Version string
	Files         []string
	Licence       string
}

// importStatement matches an import of one of our modules by another.
var importStatement = regexp.MustCompile(`(?m)^import \{[^}]*\} from "\./\w+\.js";\n`)

var loadAssets = sync.OnceValues(func() (*assets, error) {
	var errs []error
	read := func(name string) string {
		text, err := embedded.ReadFile(name)
		errs = append(errs, err)
		// A browser hashes a script after it has changed CRLF to LF, which a checkout may have added.
		return strings.ReplaceAll(string(text), "\r\n", "\n") + "\n"
	}
	a := &assets{}
	errs = append(errs, json.Unmarshal([]byte(read("third_party/manifest.json")), &a.Credits))
	for i, lib := range a.Credits {
		a.Credits[i].Licence = read(path.Join("third_party", lib.Name, "LICENSE"))
		for _, file := range lib.Files {
			if text := read(path.Join("third_party", lib.Name, file)); path.Ext(file) == ".css" {
				a.Style += template.CSS(text)
			} else {
				a.Libraries += template.JS(text)
			}
		}
	}
	styles, _ := fs.Glob(embedded, "styles/*") // the patterns are valid
	for _, name := range styles {
		a.Style += template.CSS(read(name))
	}
	// A page opened from disk cannot import, so the modules are joined into one, the one that runs last.
	const entry = "scripts/main.js"
	scripts, _ := fs.Glob(embedded, "scripts/*")
	for _, name := range append(slices.DeleteFunc(scripts, func(name string) bool { return name == entry }), entry) {
		a.Script += template.JS(importStatement.ReplaceAllString(read(name), ""))
	}
	a.Policy = fmt.Sprintf("default-src 'none'; style-src 'unsafe-inline'; script-src %s %s", hashOf(a.Libraries), hashOf(a.Script))

	var err error
	a.templates, err = template.New("").Funcs(templateFuncs).ParseFS(embedded, "templates/*")
	return a, errors.Join(append(errs, err)...)
})

func hashOf(script template.JS) string {
	sum := sha256.Sum256([]byte(script))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
