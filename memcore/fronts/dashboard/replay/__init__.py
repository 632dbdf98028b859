"""Replay: what happened at this step?"""
