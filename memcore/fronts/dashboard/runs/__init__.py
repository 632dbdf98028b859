"""Runs: what is here, and how do I add mine?"""
