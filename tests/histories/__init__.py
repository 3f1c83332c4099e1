"""Histories of writes by several managers, judged by kubelith and by a live API server."""
