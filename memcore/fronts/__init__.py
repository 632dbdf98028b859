"""The user interfaces: the command line, HTTP and the dashboard."""
