"""Compare: did the change help?"""
