"""Annotate: what do we say about it, and do we agree?"""
