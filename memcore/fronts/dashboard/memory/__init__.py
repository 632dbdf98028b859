"""Memory: what did it believe at that time, and where did that come from?"""
