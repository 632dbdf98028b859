"""The routes that the dashboard's port serves besides its pages, and the access check in front of them all."""
