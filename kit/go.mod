module github.com/schedscope/schedscope/kit

go 1.25
