"""The dashboard: a folder a page, and beside them what pages share. The scripts in pages/ put them together."""
