"""Where each version of a run lies on the map. One layout serves all steps, so that nothing moves between them."""
