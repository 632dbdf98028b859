"""Runs: how do I add my data, and what is here?"""
