"""Two runs side by side. It reads only their traces, and needs no model."""
