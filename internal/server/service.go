package server

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/render"
	"github.com/kustomize-preview/kustomize-preview/internal/server/metrics"
	"github.com/kustomize-preview/kustomize-preview/internal/server/pluginpb"
	"github.com/kustomize-preview/kustomize-preview/internal/worker"
)

// bound ends a little before the caller's deadline, so that our reason reaches the user and not a bare timeout.
func (s *Server) bound(ctx context.Context) (context.Context, func()) {
	deadline, has := ctx.Deadline()
	ctx, cancel := s.Engine.Bound(ctx)
	if !has {
		return ctx, cancel
	}
	early := deadline.Add(-min(time.Second, time.Until(deadline)/5))
	ctx, cancelEarly := context.WithDeadlineCause(ctx, early, fmt.Errorf(
		"%w before Argo CD's deadline; make it quicker, or have the operator raise the controller's --repo-server-timeout-seconds (and our --timeout)", render.ErrTimeout))
	return ctx, func() {
		cancelEarly()
		cancel()
	}
}

// toStatus keeps a message within the 8 KiB of headers that gRPC may come to enforce.
func toStatus(err error) error {
	const longestEncoded = 7 << 10
	message := strings.ToValidUTF8(err.Error(), "?")
	for len(url.PathEscape(strings.ReplaceAll(message, " ", "_"))) > longestEncoded {
		message = manifest.Shorten(message, len(message)*9/10)
	}
	if errors.Is(err, render.ErrTimeout) {
		return status.Error(codes.DeadlineExceeded, message)
	}
	return status.Error(codes.FailedPrecondition, message)
}

func outcome(ctx context.Context, err error) metrics.Outcome {
	_, overLimit := errors.AsType[*limit.Error](err)
	switch {
	case err == nil:
		return metrics.Rendered
	case errors.Is(err, render.ErrTimeout):
		return metrics.TimedOut
	case ctx.Err() != nil:
		return metrics.Cancelled
	case overLimit:
		return metrics.OverLimit
	case errors.Is(err, worker.ErrCrashed) || errors.Is(err, errPanicked):
		return metrics.Crashed
	}
	return metrics.Failed
}

// logged returns a field that no request can make long.
func logged(key, value string) zap.Field { return zap.String(key, manifest.Shorten(value, 512)) }

// accept receives the request on a stream. The caller passes it to discard.
func (s *Server) accept(ctx context.Context, stream grpc.ServerStream, spool bool) (render.Request, error) {
	return s.receive(ctx, upload{stream: stream, over: connectionOf(stream.Context()), spool: spool})
}

func (s *Server) render(ctx context.Context, request *render.Request) (result render.Result, err error) {
	result.Miss = cache.Failed
	defer s.survive(&err)
	defer closeTree(request)
	return s.Engine.Render(ctx, *request)
}

// GenerateManifest renders an application.
func (s *Server) GenerateManifest(stream grpc.ClientStreamingServer[pluginpb.Upload, pluginpb.Manifests]) error {
	start := time.Now()
	ctx, cancel := s.bound(stream.Context())
	defer cancel()
	request, err := s.accept(ctx, stream, true)
	defer discard(&request)
	received := time.Since(start)
	result := render.Result{Miss: cache.Failed}
	if err == nil {
		result, err = s.render(ctx, &request)
	}
	// An error may quote values, so it goes to the Application and not to the log.
	ended := outcome(stream.Context(), err)
	s.Metrics.Observe(ended, received, result)
	s.Log.Info("render",
		logged("application", request.Env[application.VarName]), logged("revision", request.Env[application.VarRevision]),
		zap.Duration("duration", time.Since(start)), zap.String("outcome", string(ended)),
		zap.String("cache", metrics.CacheResult(result)), zap.String("reason", string(result.Miss)),
		zap.Int("resources", len(result.Manifests)))
	if err != nil {
		return toStatus(err)
	}
	return s.send(stream, &pluginpb.Manifests{Manifests: result.Manifests})
}

// MatchRepository says whether discovery claims an application.
func (s *Server) MatchRepository(stream grpc.ClientStreamingServer[pluginpb.Upload, pluginpb.Match]) error {
	ctx, cancel := s.bound(stream.Context())
	defer cancel()
	reply := &pluginpb.Match{IsDiscoveryEnabled: s.Config.Spec.Discover.Enabled()}
	request, err := s.accept(ctx, stream, reply.GetIsDiscoveryEnabled())
	defer discard(&request)
	if err == nil && reply.GetIsDiscoveryEnabled() {
		reply.IsSupported, err = s.discover(ctx, request)
	}
	if err != nil {
		// Argo CD shows the user only "plugin not found", and has the message in its own log.
		s.Log.Warn("discovery failed", logged("application", request.Env[application.VarName]), zap.String("outcome", string(outcome(stream.Context(), err))))
		return toStatus(err)
	}
	return stream.SendAndClose(reply)
}

func (s *Server) discover(ctx context.Context, request render.Request) (bool, error) {
	discover := s.Config.Spec.Discover
	pattern, deep := discover.FileName, false
	if pattern == "" {
		pattern, deep = discover.Find.Glob, true
	}
	if pattern == "" {
		return s.Engine.Discover(ctx, request, discover.Command())
	}
	return request.Tree.HasMatch(ctx, request.Path, pattern, deep)
}

// GetParametersAnnouncement lists the parameters for Argo CD's UI.
func (s *Server) GetParametersAnnouncement(stream grpc.ClientStreamingServer[pluginpb.Upload, pluginpb.Announcement]) error {
	ctx, cancel := s.bound(stream.Context())
	defer cancel()
	request, err := s.accept(ctx, stream, false)
	defer discard(&request)
	if err != nil {
		return toStatus(err)
	}
	reply := &pluginpb.Announcement{}
	for _, d := range application.Definitions() {
		reply.Parameters = append(reply.Parameters,
			&pluginpb.Parameter{Name: d.Name, Title: d.Title, Tooltip: d.Help, ItemType: d.ItemType(), CollectionType: string(d.Shape())})
	}
	return stream.SendAndClose(reply)
}

// CheckPluginConfiguration tells Argo CD what to send.
func (s *Server) CheckPluginConfiguration(context.Context, *pluginpb.Empty) (*pluginpb.Configuration, error) {
	return &pluginpb.Configuration{IsDiscoveryConfigured: s.Config.Spec.Discover.Enabled(), ProvideGitCreds: s.Config.Spec.ProvideGitCreds}, nil
}
