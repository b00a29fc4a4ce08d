package service

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const hidden = "***"

// pathParameter matches what follows a semicolon in a path, as in ;jsessionid=KEY.
var pathParameter = regexp.MustCompile(`;[^/]+`)

// display writes a URL with no user, password, parameter or query value: any of those may be a credential.
func display(u *url.URL) string {
	shown := u.Scheme + "://" + u.Host + pathParameter.ReplaceAllString(u.EscapedPath(), ";"+hidden)
	if u.RawQuery == "" {
		return shown
	}
	pairs := strings.Split(u.RawQuery, "&")
	for i, pair := range pairs {
		if key, _, found := strings.Cut(pair, "="); found {
			pairs[i] = key + "=" + hidden
		} else {
			pairs[i] = hidden
		}
	}
	return shown + "?" + strings.Join(pairs, "&")
}

// secrets are what was sent that may be a credential, the longest first. A service may repeat them.
type secrets []string

func (s *secrets) add(values ...string) {
	const shortest = 4 // hiding a shorter one would garble the text around it
	for _, v := range values {
		if len(v) >= shortest {
			*s = append(*s, v, url.QueryEscape(v), url.PathEscape(v))
		}
	}
	slices.SortFunc(*s, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	*s = slices.Compact(*s)
}

func (s *secrets) addURL(u *url.URL) {
	if u.User != nil {
		password, _ := u.User.Password()
		// Many services take the key as the user's name, with any password.
		s.add(password, u.User.Username(), base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		value := pair[strings.IndexByte(pair, '=')+1:]
		plain, _ := url.QueryUnescape(value)
		s.add(value, plain)
	}
}

func (s *secrets) addHeader(name, value string) {
	if name = strings.ToLower(name); name == "host" || strings.HasPrefix(name, "content-") || strings.HasPrefix(name, "accept") {
		return
	}
	s.add(value)
	// The parts of "Bearer TOKEN" and of "a=TOKEN; b=TOKEN".
	parts := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(` ;,="`, r) })
	s.add(parts[min(1, len(parts)):]...)
	if scheme, encoded, _ := strings.Cut(value, " "); strings.EqualFold(scheme, "Basic") {
		decoded, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
		s.add(strings.SplitN(string(decoded), ":", 2)...)
	}
}

// Scrub hides the plan's credentials in a text that the service wrote.
func (p *Plan) Scrub(text string) string {
	for _, secret := range p.secrets {
		text = strings.ReplaceAll(text, secret, hidden)
	}
	return text
}
