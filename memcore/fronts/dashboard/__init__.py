"""The dashboard: one folder per page, plus shared modules. The scripts in pages/ put them together."""
