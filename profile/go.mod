module github.com/pitstop/pitstop/profile

go 1.24
