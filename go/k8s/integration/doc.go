// Package integration tests kubelith against client-go and the types of every built-in kind. It is a module of its own
// so that the users of the k8s package need none of them.
package integration
