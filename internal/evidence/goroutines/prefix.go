package goroutines

import "strings"

// cutLike removes the start of a line if that is the model but for its numbers and spacing.
func cutLike(line, model string) string {
	const varying = "0123456789 \t"
	rest := line
	for model != "" {
		switch {
		case strings.IndexByte(varying, model[0]) >= 0:
			model, rest = strings.TrimLeft(model, varying), strings.TrimLeft(rest, varying)
		case rest != "" && rest[0] == model[0]:
			model, rest = model[1:], rest[1:]
		default:
			return line
		}
	}
	return rest
}
