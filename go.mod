module github.com/kubelith/kubelith

go 1.24.0
