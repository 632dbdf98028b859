"""Replaying and auditing many runs at once: in this process, in several, or on a Dask cluster.

`tasks` are pure, `workers` run them, and the one `writer` reads their input and stores their results.
"""
