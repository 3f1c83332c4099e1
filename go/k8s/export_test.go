package k8s

var UnmarshalNatively = unmarshalNatively
