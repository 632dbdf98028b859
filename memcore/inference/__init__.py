"""Every model: finding, running and training the small ones, and the client for a large one."""
