//go:build tools

package acceptance

import (
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"

	"github.com/kustomize-preview/kustomize-preview/internal/server/pluginpb"
)

// On gRPC's defaults a server drops a client at its fourth ping, and no client pings more often than this.
// The test has the tag only because it is slow.
func TestToolASilentRenderOutlastsTheClientsPings(t *testing.T) {
	t.Parallel()
	server := serve(t, nil)
	connection, err := grpc.NewClient("unix:"+server.socket, grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second}))
	must(t, err)
	defer connection.Close()
	server.ConfigManagementPluginServiceClient = pluginpb.NewConfigManagementPluginServiceClient(connection)
	wantAll(t, server.render(generator("sleep 45; echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: late}}'").upload(t)).succeeded(t), "late")
}
