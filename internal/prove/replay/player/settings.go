package player

import (
	"fmt"
	"reflect"
)

// A test often sets an exported variable of the package, and puts it back when it ends. Its calls need that value again.

// A Setting is the value that one of the registry's Variables had at a call, where it was not the first.
type Setting struct {
	Variable int
	// Source is the value as Go. A boolean is 0 or 1 in Number.
	Source, Text string
	Number       int64
}

func variableAt(pointer any) reflect.Value { return reflect.ValueOf(pointer).Elem() }

// settingOf describes a boolean, an integer or a string.
func settingOf(index int, pointer any) Setting {
	s := Setting{Variable: index}
	switch v := variableAt(pointer); {
	case v.Kind() == reflect.String:
		s.Text, s.Source = v.String(), fmt.Sprintf("%q", v.String())
	case v.CanInt():
		s.Number, s.Source = v.Int(), fmt.Sprint(v.Int())
	case v.CanUint():
		s.Number, s.Source = int64(v.Uint()), fmt.Sprint(v.Uint())
	case v.Bool():
		s.Number, s.Source = 1, "true"
	default:
		s.Source = "false"
	}
	return s
}

func (p *player) settings() (all []Setting) {
	for i, pointer := range p.registry.Variables {
		all = append(all, settingOf(i, pointer))
	}
	return all
}

// changedSettings lists those that are no longer as the process started with.
func (p *player) changedSettings() (changed []Setting) {
	for i, s := range p.settings() {
		if s != p.firstSettings[i] {
			changed = append(changed, s)
		}
	}
	return changed
}

func (p *player) apply(s Setting) {
	switch v := variableAt(p.registry.Variables[s.Variable]); {
	case v.Kind() == reflect.String:
		v.SetString(s.Text)
	case v.CanInt():
		v.SetInt(s.Number)
	case v.CanUint():
		v.SetUint(uint64(s.Number))
	default:
		v.SetBool(s.Number != 0)
	}
}

// applyUntilEnd makes a step's settings, which hold until its case ends.
func (p *play) applyUntilEnd(settings []Setting) {
	for _, s := range settings {
		if _, saved := p.savedSettings[s.Variable]; !saved {
			p.savedSettings[s.Variable] = settingOf(s.Variable, p.registry.Variables[s.Variable])
		}
		p.apply(s)
	}
}
