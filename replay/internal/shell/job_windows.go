package shell

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// maxVariable is the longest variable that Windows promises to take.
const maxVariable = 32767

// os/exec keeps no handle of the first thread, which ResumeThread would need.
var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// start puts cmd in a job object, which the processes that it starts inherit. cmd is
// suspended until then, so none of them is missed. Closing the job ends nothing: as on
// Unix, a command that succeeds may leave a child running.
func start(cmd *exec.Cmd) (wait func() error, err error) {
	job, err := newJob()
	if err != nil {
		return nil, fmt.Errorf("cannot make a job object: %w", err)
	}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	cmd.Cancel = func() error {
		err := windows.TerminateJobObject(job, 1)
		_ = cmd.Process.Kill() // in case it has not joined yet
		return err
	}
	if err := cmd.Start(); err != nil {
		_ = windows.CloseHandle(job)
		if slices.ContainsFunc(cmd.Env, func(entry string) bool { return len(entry) > maxVariable }) {
			err = fmt.Errorf("%w: %w", syscall.E2BIG, err) // Windows has no code of its own for it
		}
		return nil, err
	}
	wait = func() error {
		defer func() { _ = windows.CloseHandle(job) }()
		return cmd.Wait()
	}
	var joinErr error
	err = cmd.Process.WithHandle(func(process uintptr) { joinErr = joinAndResume(job, process) })
	if err = errors.Join(err, joinErr); err != nil {
		_ = cmd.Process.Kill()
		_ = wait()
		return nil, err
	}
	return wait, nil
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	// Without this, a program that asks to start a daemon outside the job would fail.
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		_ = windows.CloseHandle(job)
	}
	return job, err
}

func joinAndResume(job windows.Handle, process uintptr) error {
	if err := windows.AssignProcessToJobObject(job, windows.Handle(process)); err != nil {
		return fmt.Errorf("cannot put it in a job object: %w", err)
	}
	if status, _, _ := ntResumeProcess.Call(process); status != 0 {
		return fmt.Errorf("cannot resume it: %w", windows.NTStatus(status))
	}
	return nil
}
