package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

// completionFlag ends the command line by which a shell asks what may come next.
const completionFlag = "--generate-shell-completion"

// completeFlag lists the flags that begin with the last word, with as many dashes
// as that has: a shell drops the others. Where it lists none, the shell offers files.
func (in *invocation) completeFlag(_ context.Context, c *cli.Command) {
	typed := in.args[len(in.args)-2]
	name := strings.TrimLeft(typed, "-")
	dashes := strings.TrimSuffix(typed, name)
	flags := slices.Concat(c.VisibleFlags(), c.VisiblePersistentFlags())
	// A whole flag is the word before the cursor, and wants its value.
	if dashes == "" || slices.ContainsFunc(flags, func(f cli.Flag) bool { return f.Names()[0] == name }) {
		return
	}
	for _, f := range flags {
		if strings.HasPrefix(f.Names()[0], name) {
			fmt.Fprintln(in.stdout, dashes+f.Names()[0])
		}
	}
}
