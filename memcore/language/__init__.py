"""What can be known of a text by exact rules."""
