package redact

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Secrets are the values of a command line that are not known to be harmless.
// A compiler, a test or the program may repeat one, whole or in part, in what it prints.
type Secrets []string

// InEnv returns the values that Env leaves out.
func InEnv(entries []string) Secrets { return leftOut(entries, Env(entries)) }

// InFlags returns the values that Flags leaves out.
func InFlags(words []string) Secrets { return leftOut(words, Flags(words)) }

func leftOut(words, shown []string) (secrets Secrets) {
	for i, word := range words {
		if word != shown[i] {
			kept, _, _ := strings.Cut(shown[i], Mark)
			secrets = append(secrets, strings.TrimPrefix(word, kept))
		}
	}
	return secrets
}

var (
	flagName = regexp.MustCompile(`^--?[a-z][a-z-]*(=|$)`)
	// Such as 127.0.0.1:8080, :8080, {port} and 500ms.
	addressOrDuration = regexp.MustCompile(`^((http://)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])?(:\d{1,5}|:?\{port\})?|[\d.]+(ms|s|m|h))$`)
	// Such as -port 8080 and --http-port=8080.
	portNumber = regexp.MustCompile(`(^| )--?([a-z-]+-)?port[ =]\d{1,5}$`)
	fileName   = regexp.MustCompile(`^[\w ./\\-]+\.[a-z]{1,5}$`)
)

// InArguments returns a program's arguments, less durations, ports, local addresses
// and the names of flags and of files. It runs in dir.
func InArguments(args []string, dir string) (secrets Secrets) {
	for i, arg := range args {
		value := flagName.ReplaceAllString(arg, "")
		withFlag := strings.Join(args[max(i-1, 0):i+1], " ")
		if addressOrDuration.MatchString(value) || portNumber.MatchString(withFlag) {
			continue
		}
		path := value
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, value)
		}
		if fileName.MatchString(value) {
			path = filepath.Dir(path) // it may be an output, and not exist yet
		}
		if _, err := os.Stat(path); err != nil {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

var plainWord = regexp.MustCompile(`^[a-z][a-z-]*$`)

// Without drops the plain words that the program's own source holds, such as the names of its modes.
func (s Secrets) Without(source []byte) Secrets {
	return slices.DeleteFunc(s, func(value string) bool {
		return plainWord.MatchString(value) && bytes.Contains(source, []byte(value))
	})
}

// Anything shorter than shortest is in every text by chance. Of longer values,
// any part bytes in a row are hidden, since an excerpt may cut one anywhere.
const shortest, part = 4, 6

var (
	word     = regexp.MustCompile(`[\pL\pN]+`)
	number   = regexp.MustCompile(`^[\d.]*$`)
	twoWords = regexp.MustCompile(`^[A-Za-z][a-z]*[ -][a-z]+$`)
	gaps     = regexp.MustCompile("\x00+")
)

// Text returns a message with a Mark for each secret, and for each part of one.
// A message mixes what a child printed with pitstop's own words, which stay:
// isOwn reports whether a phrase of two words is pitstop's.
func (s Secrets) Text(text string, isOwn func(phrase string) bool) string {
	hidden := []byte(text)
	places := word.FindAllStringIndex(text, -1)
	for _, value := range s {
		words := word.FindAllString(value, -1)
		for _, at := range places {
			if at[1]-at[0] >= shortest && slices.Contains(words, text[at[0]:at[1]]) {
				clear(hidden[at[0]:at[1]])
			}
		}
		// Digits in a row are part of any figure.
		if number.MatchString(value) {
			continue
		}
		// So is a short word part of longer ones, as fast is of faster.
		if len(value) < part && plainWord.MatchString(value) {
			continue
		}
		size := min(part, max(shortest, len(value)))
		for i := 0; i+size <= len(text); i++ {
			if strings.Contains(value, text[i:i+size]) {
				clear(hidden[i : i+size])
			}
		}
	}
	for i := 1; i < len(places); i++ {
		start, end := places[i-1][0], places[i][1]
		phrase := text[start:end]
		if string(hidden[start:end]) == phrase {
			continue
		}
		if twoWords.MatchString(phrase) && isOwn(phrase) {
			copy(hidden[start:], phrase)
		}
	}
	return strings.ToValidUTF8(gaps.ReplaceAllString(string(hidden), Mark), "")
}

// Data overwrites whole secrets with as many dots, so that a binary format stays
// valid. It leaves alone short values and numbers, which data holds by chance.
func (s Secrets) Data(data []byte) []byte {
	const unlikely = 8
	for _, value := range s {
		if len(value) >= unlikely && !number.MatchString(value) {
			data = bytes.ReplaceAll(data, []byte(value), bytes.Repeat([]byte("."), len(value)))
		}
	}
	return data
}
