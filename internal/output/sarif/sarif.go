// Package sarif renders a report's findings as SARIF 2.1.0, for code scanning services and editors.
package sarif

import (
	"encoding/json"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/pitstop/pitstop/internal/report"
)

// An object is a JSON object. SARIF nests too deeply for a type each to be clearer.
type object = map[string]any

func text(s string) object { return object{"text": s} }

// Write prints one run. Paths are relative to %SRCROOT%, the root of the repository.
func Write(w io.Writer, r *report.Report) error {
	rules, results, notes := []object{}, []object{}, []object{}
	for _, doc := range r.Rules {
		rules = append(rules, object{
			"id": doc.ID, "shortDescription": text(doc.Title), "fullDescription": text(doc.Why), "help": text(doc.Remedy),
			"properties": object{"tags": []string{"performance"}},
		})
	}
	linesOf := r.LineSplitter()
	for _, f := range r.Findings {
		results = append(results, result(r, f, linesOf(f.File)))
	}
	for _, warning := range r.Warnings {
		notes = append(notes, object{"level": "warning", "message": text(warning)})
	}
	driver := object{"name": "pitstop", "rules": rules}
	if r.Run != nil {
		driver["version"] = r.Run.Version
	}
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": driver}, "results": results, "columnKind": "utf16CodeUnits",
			"invocations": []object{{"executionSuccessful": r.Error == "" && (r.Run == nil || !r.Run.Interrupted), "toolExecutionNotifications": notes}},
		}},
	})
}

// brackets escapes what a SARIF message would read as a link.
var brackets = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)

func result(r *report.Report, f report.Finding, lines []string) object {
	region := object{"startLine": f.Line}
	if f.Column > 0 && f.Line <= len(lines) && f.EndColumn-1 <= len(lines[f.Line-1]) {
		region["startColumn"], region["endColumn"] = column(lines[f.Line-1], f.Column), column(lines[f.Line-1], f.EndColumn)
	}
	file := f.File
	if r.Run != nil {
		file = path.Join(r.Run.ModuleDir, file)
	}
	out := object{
		"ruleId": f.Cause, "level": "note", "message": text(brackets.Replace(f.Message + ". " + f.Remedy)),
		"locations": []object{{
			"physicalLocation": object{"artifactLocation": object{"uri": (&url.URL{Path: file}).String(), "uriBaseId": "%SRCROOT%"}, "region": region},
			"logicalLocations": []object{{"fullyQualifiedName": f.Pkg + "." + f.Func, "kind": "function"}},
		}},
	}
	if i := slices.IndexFunc(r.Rules, func(doc report.RuleDoc) bool { return doc.ID == f.Cause }); i >= 0 {
		out["ruleIndex"] = i
	}
	if f.Share != nil {
		out["level"], out["properties"] = "warning", object{"share": *f.Share, "unit": f.Unit, "workload": f.Workload}
	}
	return out
}

// column turns a column in bytes into one in UTF-16 code units.
func column(line string, bytes int) int {
	return len(utf16.Encode([]rune(strings.TrimPrefix(line[:bytes-1], "\uFEFF")))) + 1
}
