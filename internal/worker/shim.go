package worker

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/kustomize-preview/kustomize-preview/internal/build"
	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
)

// Kustomize has no hook for the programs that it starts, so it starts our binary instead: a shim, which hands the
// call back to the worker over an inherited socket. Users' programs are the server's children and never have it.
const shimSocketVariable = "KUSTOMIZE_PREVIEW_INTERNAL_SOCKET"

func answerShims(builder *build.Builder) error {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	workerEnd, shimEnd := pair[0], pair[1]
	syscall.CloseOnExec(workerEnd)
	socket := os.NewFile(uintptr(workerEnd), "shims")
	go func() {
		for {
			// Each shim starts a stream of its own.
			shim := newPipe(socket, socket).open()
			var question build.ShimCall
			if shim.Decode(&question) != nil {
				return
			}
			out, err := builder.Answer(question)
			if shim.Encode(reply{Data: out, Failure: newFailure(err)}) != nil {
				return
			}
		}
	}()
	return errors.Join(os.Setenv(process.RoleVariable, process.RoleShim), os.Setenv(shimSocketVariable, strconv.Itoa(shimEnd)))
}

// Shim is a shim's life. Args is its whole command line.
func Shim(args []string) error {
	descriptor, err := strconv.Atoi(os.Getenv(shimSocketVariable))
	if err != nil {
		return err
	}
	dir, err := syscall.Getwd()
	if err != nil {
		return err
	}
	stdin, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	question := build.ShimCall{Name: filepath.Base(args[0]), Args: args[1:], Dir: dir, Stdin: stdin}
	socket := os.NewFile(uintptr(descriptor), "worker")
	worker := newPipe(socket, socket).open()
	var answer reply
	if err := worker.Encode(question); err != nil {
		return err
	}
	if err := worker.Decode(&answer); err != nil {
		return err
	}
	if answer.Failure != nil {
		return errors.New("failed")
	}
	_, err = os.Stdout.Write(answer.Data)
	return err
}
