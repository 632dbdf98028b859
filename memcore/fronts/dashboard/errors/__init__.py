"""Errors: what went wrong, at which stage, and what did it cause?"""
