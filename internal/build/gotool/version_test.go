package gotool

import (
	"errors"
	"strings"
	"testing"
)

func TestAnUnknownLanguageIsRefusedWithTheCommandThatMendsIt(t *testing.T) {
	for goversion, want := range map[string]string{
		"go1.99.2":               "    GOTOOLCHAIN=go1.99.2 go install github.com/",
		"go1.99rc1-X:nodwarf5":   "    GOTOOLCHAIN=go1.99rc1 go install github.com/",
		"devel go1.99-abc Mon 1": "    go install github.com/",
	} {
		tool := &Tool{Settings: Settings{GOVERSION: goversion}}
		_, err := tool.Load(t.Context(), nil)
		if _, ok := errors.AsType[TooNewError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", goversion, err)
		}
	}
}
