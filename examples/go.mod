module github.com/schedscope/schedscope/examples

go 1.26.0
