"""The forward passes of the default models, in plain torch. The tests hold each to what transformers computes.

Importing transformers takes several times as long as torch and the weights together. These also skip work that it does:
a batch is one matrix with a row for each token, so nothing is padded.
"""
