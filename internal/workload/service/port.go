package service

import (
	"context"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

const (
	// portMark stands for a free port, in a URL, an argument or the environment.
	portMark = "{port}"
	// anyPort takes its place in a parsed URL's host.
	anyPort = "0"
)

// parsable returns a URL with a number for a port that is portMark.
func parsable(url string) string {
	scheme, rest, hasScheme := strings.Cut(url, "://")
	if !hasScheme {
		return markToNumber(url)
	}
	return scheme + "://" + markToNumber(rest)
}

func markToNumber(hostAndPath string) string {
	end := strings.IndexAny(hostAndPath+"/", "/?#")
	if host, ok := strings.CutSuffix(hostAndPath[:end], ":"+portMark); ok {
		return host + ":" + anyPort + hostAndPath[end:]
	}
	return hostAndPath
}

func hasPortMark(text string) bool { return strings.Contains(text, portMark) }

// tellsPort reports whether a server that pitstop starts is told the free port.
func (o Options) tellsPort() bool {
	inArgs := o.Program != nil && slices.ContainsFunc(o.Program.Args, hasPortMark)
	return inArgs || slices.ContainsFunc(os.Environ(), hasPortMark)
}

// checkPorts refuses a {port} that the server would not learn.
func (p *Plan) checkPorts() error {
	if p.url != nil && p.url.Port() == anyPort {
		return problem.New("{port} is for a server that pitstop starts, and the URL names one that is running").Advise("Give the port that it listens at.")
	}
	if !slices.ContainsFunc(p.requests, func(r request) bool { return r.url.Port() == anyPort }) {
		return nil
	}
	if p.url != nil {
		return problem.New("{port} is for a server that pitstop starts, and a running one was named").Advise("Give the port that it listens at, or only a path.")
	}
	if !p.opts.tellsPort() {
		return problem.New("the load goes to {port}, and nothing tells the server which port that is").
			Advise("Write {port} in its arguments after --, as in -- -addr 127.0.0.1:{port}, or in the environment, as in PORT={port}.")
	}
	return nil
}

// withFreePort returns the plan with a port that is free now wherever a URL has {port}.
func (p *Plan) withFreePort() (*Plan, error) {
	bound := *p
	if !p.opts.tellsPort() {
		return &bound, nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, problem.New("no free port could be found for {port}: %v", err).Advise("Give a port's number in its place.")
	}
	defer listener.Close()
	bound.port = listener.Addr().(*net.TCPAddr).Port
	bound.requests = slices.Clone(p.requests)
	for i, r := range bound.requests {
		u := *r.url
		if u.Port() == anyPort {
			u.Host = net.JoinHostPort(u.Hostname(), strconv.Itoa(bound.port))
		}
		u.Path, u.RawQuery = bound.fillPort(u.Path), bound.fillPort(u.RawQuery)
		bound.requests[i].url = &u
	}
	return &bound, nil
}

func (p *Plan) fillPort(text string) string {
	return strings.ReplaceAll(text, portMark, strconv.Itoa(p.port))
}

// addresses lists each host:port that the load goes to.
func (p *Plan) addresses() []string {
	var addresses []string
	for _, r := range p.requests {
		addresses = append(addresses, address(r.url))
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// checkHosts refuses a load that would leave this machine, where the server is started.
// A file of requests may well have been written for production.
func (p *Plan) checkHosts(ctx context.Context) error {
	own, _ := net.InterfaceAddrs() // without them, only loopback will do
	for _, address := range p.addresses() {
		host, _, _ := net.SplitHostPort(address)
		ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		if err != nil || !areLocal(ips, own) {
			return problem.New("the load goes to %s, which is not known as this machine, and pitstop starts the server here", host).
				Advise("Write the URL as http://127.0.0.1:{port}/PATH. If the server goes by the name, add -header 'Host: %s'.", host)
		}
	}
	return nil
}

func areLocal(ips []netip.Addr, own []net.Addr) bool {
	for _, ip := range ips {
		ip = ip.Unmap()
		isOwn := slices.ContainsFunc(own, func(addr net.Addr) bool { return strings.HasPrefix(addr.String(), ip.String()+"/") })
		if !isOwn && !ip.IsLoopback() && !ip.IsUnspecified() {
			return false
		}
	}
	return true
}

func isListening(address string) bool {
	conn, err := net.DialTimeout("tcp", address, time.Second)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

func portOf(address string) int {
	_, text, _ := net.SplitHostPort(address)
	port, _ := strconv.Atoi(text)
	return port
}
