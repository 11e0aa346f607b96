module github.com/schedscope/schedscope/kit/grpcbreaker

go 1.26.0

require (
	github.com/schedscope/schedscope/kit v0.0.0-20261226092719-a135fb75a815
	google.golang.org/genproto/googleapis/rpc v0.0.0-20261208174415-ec42e8b014cb
	google.golang.org/grpc v1.86.0
	google.golang.org/protobuf v1.36.12
)

require (
	golang.org/x/net v0.65.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)

// Users ignore this line and get the commit above, which must have all of kit that this module uses.
replace github.com/schedscope/schedscope/kit => ../
