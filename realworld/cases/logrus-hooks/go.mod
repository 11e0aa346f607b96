module driver/logrus-hooks

go 1.26.0

require (
	github.com/schedscope/schedscope/realworld v0.0.0
	github.com/sirupsen/logrus v1.7.0
)

require golang.org/x/sys v0.0.0-20191026070338-33540a1f6037 // indirect

replace github.com/schedscope/schedscope/realworld => ../..
