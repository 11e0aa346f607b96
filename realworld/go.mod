module github.com/schedscope/schedscope/realworld

go 1.26.0
