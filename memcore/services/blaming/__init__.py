"""From a bad reply to the memories that may lie behind it, and what can be done about each."""
