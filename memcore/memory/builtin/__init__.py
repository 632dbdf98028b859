"""Our own memory system: the pipeline's stages, and the two engines that can do each one's work."""
