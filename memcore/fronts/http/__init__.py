"""What the dashboard's port serves besides its pages, and the gate in front of it all."""
