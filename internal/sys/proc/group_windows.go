package proc

import (
	"os"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

// jobs maps a process id to the job object that holds it and its children.
var jobs sync.Map

// killGroup kills p and its children. Whether there were any is not known here.
func killGroup(p *os.Process) bool {
	if job, ok := jobs.Load(p.Pid); ok {
		windows.TerminateJobObject(job.(windows.Handle), 1)
	}
	p.Kill()
	return false
}

// guard puts p in a job that Windows ends when pitstop's handle to it closes.
func guard(p *os.Process) (release func()) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return func() {}
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	p.WithHandle(func(handle uintptr) { windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	jobs.Store(p.Pid, job)
	return func() {
		jobs.Delete(p.Pid)
		windows.CloseHandle(job)
	}
}
