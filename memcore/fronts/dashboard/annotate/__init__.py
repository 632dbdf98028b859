"""The Annotate page: labelling items, and measuring how well reviewers agree."""
