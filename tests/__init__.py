"""The tests, and the tools that compare kubelith with Kubernetes."""
