package request

// The private functions of other packages that requests are found by. A test fails if one moves.
const (
	httpAccept      = "net/http.(*Server).Serve"
	httpConnection  = "net/http.(*conn).serve"
	httpDeferred    = "net/http.(*conn).serve.func1"
	httpHandshake   = "crypto/tls.(*Conn).HandshakeContext"
	httpPeek        = "bufio.(*Reader).Peek"
	httpReadRequest = "net/http.(*conn).readRequest"
	httpReadPreface = "net/http.(*conn).maybeServeUnencryptedHTTP2"
	httpWatchClose  = "net/http.(*connReader).startBackgroundRead"
	httpHandler     = "net/http.serverHandler.ServeHTTP"
	httpHandlerFunc = "net/http.HandlerFunc.ServeHTTP"
	httpFinish      = "net/http.(*response).finishRequest"
	httpWrite       = "net/http.checkConnErrorWriter.Write"
	httpSendFile    = "net/http.(*response).ReadFrom"
	httpFlush       = "net/http.(*response).FlushError"
	httpStopWatch   = "net/http.(*connReader).abortPendingRead"
	httpHijack      = "net/http.(*conn).hijackLocked"
	httpTimeout     = "net/http.(*timeoutHandler).ServeHTTP.func1"
	httpProxyCopy   = "net/http/httputil.(*ReverseProxy).copyResponse"

	http2Connection = "net/http.(*http2serverConn).serve"
	http2Handler    = "net/http.(*http2serverConn).runHandler"
	http2Flush      = "net/http.(*http2responseWriter).FlushError"
	http2Finish     = "net/http.(*http2responseWriter).handlerDone"

	grpcAccept = "google.golang.org/grpc.(*Server).Serve"
	// grpcDispatch has the closure that hands a stream to a worker, and inside that the one that serves it.
	grpcDispatch  = "google.golang.org/grpc.(*Server).serveStreams"
	grpcWorker    = "google.golang.org/grpc.(*Server).serverWorker"
	grpcHandler   = "google.golang.org/grpc.(*Server).handleStream"
	grpcUnary     = "google.golang.org/grpc.(*Server).wrapUnaryHandler"
	grpcOldUnary  = "google.golang.org/grpc.(*Server).processUnaryRPC"
	grpcOldStream = "google.golang.org/grpc.(*Server).processStreamingRPC"
	grpcSend      = "google.golang.org/grpc.(*serverStream).SendMsg"
	grpcReceive   = "google.golang.org/grpc.(*serverStream).RecvMsg"
)

// http2Copies start the same functions' names where HTTP/2 is a package of its own.
var http2Copies = []string{"golang.org/x/net/http2.(*", "net/http/internal/http2.(*"}

const (
	http2Bundled = "net/http.(*http2"
	trySend      = "runtime.selectnbsend"
	pprofPackage = "net/http/pprof."
	pprofPath    = "/debug/pprof/"
	otelHTTP     = "go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp."
)

// routers are the packages that stand between net/http and a handler.
var routers = []string{
	"github.com/gin-gonic/", "github.com/labstack/echo", "github.com/go-chi/", "github.com/gorilla/",
	"github.com/julienschmidt/httprouter", "go.opentelemetry.io/", "github.com/felixge/httpsnoop",
	"github.com/prometheus/client_golang/prometheus/promhttp.Instrument", "github.com/schedscope/schedscope/kit/",
}

// dispatchers call a handler, as every ServeHTTP method of net/http and the routers does.
var dispatchers = []string{"github.com/gin-gonic/gin.(*Context).Next", "github.com/labstack/echo/v4.(*Echo).add."}

// clients make calls to other services. A task that is opened under one describes the call.
var clients = []string{
	"net/http.(*Client).", "net/http/httputil.(*ReverseProxy).", "database/sql.", "github.com/jackc/pgx",
	"github.com/redis/go-redis", "google.golang.org/grpc.newClientStream", "google.golang.org/grpc.(*ClientConn).",
	"google.golang.org/grpc.(*clientStream).",
}
