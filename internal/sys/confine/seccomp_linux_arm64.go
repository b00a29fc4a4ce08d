package confine

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_AARCH64

// olderCalls is empty: this architecture began with the calls that replaced them.
var olderCalls []uint32
