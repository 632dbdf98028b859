"""Other memory systems' records, one module a format.

Each has `recognises(first_record)` and `read(dumps)`. A dump is one file's records: some formats need several.
"""

from memcore.readers.systems import graphiti, halumem_results, langgraph, lists, mem0, otel

FORMATS = (halumem_results, otel, graphiti, langgraph, mem0, lists)
