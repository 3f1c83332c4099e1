module kubelith/schema

go 1.22
