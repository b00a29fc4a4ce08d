package show

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// launchTime is how long a browser gets to fail. One that is still running by then has opened.
const launchTime = 2 * time.Second

// browse opens a file in the user's browser. It is the one child that must
// outlive pitstop, so it does not go through package proc.
func browse(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	words := opener()
	cmd := exec.Command(words[0], append(words[1:], path)...)
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		if err != nil {
			return fmt.Errorf("%s: %w", words[0], err)
		}
	case <-time.After(launchTime):
	}
	return nil
}

func opener() []string {
	chosen := os.Getenv("BROWSER")
	if _, err := exec.LookPath(chosen); err == nil {
		return []string{chosen} // its path may hold spaces
	}
	if words := strings.Fields(chosen); len(words) > 0 {
		return words
	}
	switch runtime.GOOS {
	case "darwin":
		return []string{"open"}
	case "windows":
		return []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	return []string{"xdg-open"}
}
