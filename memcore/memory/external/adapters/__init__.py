"""Adapters for the systems that `--system` knows by name. They run in the child process, and import nothing of ours."""
