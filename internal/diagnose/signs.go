package diagnose

import "github.com/pitstop/pitstop/internal/rule"

func (r *Result) judgeSigns(matches []rule.Match, opts Options) {}
