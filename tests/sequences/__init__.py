"""Sends the same sequences of requests to `kubelith serve` and to a real API server. See docs/serve.md."""
