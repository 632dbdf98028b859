"""The engines, which do the stages' work. Each stage can have either."""
