package worker

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
	"github.com/kustomize-preview/kustomize-preview/internal/kustomize"
)

// Kustomize has no hook for the programs that it starts, so it starts our binary instead: a shim, which hands the
// call back to the worker over an inherited socket. Users' programs are the server's children and never have it.
const shimSocketVariable = "KUSTOMIZE_PREVIEW_INTERNAL_SOCKET"

func answerShims(builder *kustomize.Builder) error {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	syscall.CloseOnExec(pair[0])
	socket := os.NewFile(uintptr(pair[0]), "shims")
	go func() {
		for {
			// Each shim starts a stream of its own.
			shim := newChannel(socket, socket)
			var question kustomize.ShimCall
			if shim.Decode(&question) != nil {
				return
			}
			out, err := builder.Answer(question)
			if shim.Encode(reply{Data: out, Failure: newFailure(err)}) != nil {
				return
			}
		}
	}()
	return errors.Join(os.Setenv(process.RoleVariable, process.RoleShim), os.Setenv(shimSocketVariable, strconv.Itoa(pair[1])))
}

// Shim is a shim's life. Args is its whole command line.
func Shim(args []string) error {
	descriptor, err := strconv.Atoi(os.Getenv(shimSocketVariable))
	if err != nil {
		return err
	}
	question := kustomize.ShimCall{Name: filepath.Base(args[0]), Args: args[1:]}
	if question.Dir, err = syscall.Getwd(); err != nil {
		return err
	}
	if question.Stdin, err = io.ReadAll(os.Stdin); err != nil {
		return err
	}
	socket := os.NewFile(uintptr(descriptor), "worker")
	worker := newChannel(socket, socket)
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
