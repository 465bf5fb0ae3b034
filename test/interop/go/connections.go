package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	sb "github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/coder/websocket"
)

type issuedToken struct{}

func (issuedToken) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: setting("TOKEN"), ExpiresOn: time.Now().Add(time.Hour)}, nil
}

func trustingAuthority() *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(setting("CA_FILE"))))
	return &tls.Config{RootCAs: roots}
}

func httpsClient() *http.Client {
	return &http.Client{Transport: &http.Transport{TLSClientConfig: trustingAuthority()}}
}

func address() string {
	return net.JoinHostPort(setting("HOST"), setting("PORT"))
}

// The SDK looks for its Endpoint's host, port and all, in the certificate, so the port goes in CustomEndpoint.
// Of the two documented ways to trust the authority, this takes SSL_CERT_FILE where Go reads it.
func overTLS(r *run) {
	options := withoutRetries()
	options.CustomEndpoint = address()
	if os.Getenv("SSL_CERT_FILE") != setting("CA_FILE") {
		options.TLSConfig = trustingAuthority()
	}
	withoutPort := strings.Replace(setting("TLS_CONNECTION_STRING"), address(), setting("HOST"), 1)
	r.use(sb.NewClientFromConnectionString(withoutPort, options))
	r.roundTrip()
}

func withToken(r *run) {
	options := withoutRetries()
	options.TLSConfig = trustingAuthority()
	options.CustomEndpoint = address()
	r.use(sb.NewClient(setting("HOST"), issuedToken{}, options))
	r.roundTrip()
}

func overWebSocket(r *run) {
	dialled := false
	options := withoutRetries()
	options.NewWebSocketConn = func(ctx context.Context, args sb.NewWebSocketConnArgs) (net.Conn, error) {
		dialled = true
		dial := &websocket.DialOptions{Subprotocols: []string{"amqp"}, HTTPClient: httpsClient()}
		socket, _, err := websocket.Dial(ctx, args.Host, dial)
		if err != nil {
			return nil, err
		}
		return websocket.NetConn(r, socket, websocket.MessageBinary), nil
	}
	r.use(sb.NewClientFromConnectionString(setting("TLS_CONNECTION_STRING"), options))
	r.roundTrip()
	expect(dialled, "the SDK asks for a WebSocket")
}

func restart(r *run) {
	options := &sb.ClientOptions{RetryOptions: sb.RetryOptions{RetryDelay: 100 * time.Millisecond}}
	r.use(sb.NewClientFromConnectionString(setting("CONNECTION_STRING"), options))
	sender, from := r.sender(), r.receiver()
	check(sender.SendMessage(r, text("first"), nil))
	r.consume(from, 1)
	check(sender.SendMessage(r, text("before"), nil))

	equal("status", must(http.Post(setting("RESTART_URL"), "", nil)).StatusCode, http.StatusNoContent)

	check(sender.SendMessage(r, text("after"), nil))
	equal("bodies", bodies(r.consume(from, 2)), []string{"before", "after"})
	r.expectEmpty()
}
