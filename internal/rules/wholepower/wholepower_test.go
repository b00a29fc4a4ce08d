package wholepower

import (
	"testing"

	"github.com/pitstop/pitstop/internal/rule/ruletest"
)

func TestRule(t *testing.T) { ruletest.Run(t, Rule) }
