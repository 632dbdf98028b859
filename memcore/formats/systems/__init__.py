"""Readers of other memory systems' records, one module per format.

Each has `recognises(first_record)` and `read(dumps)`. A dump is one file's records: some formats need several.
"""

from memcore.formats.systems import graphiti, halumem_results, langgraph, letta, mcp_graph, mem0, mem0_evaluation

FORMATS = (halumem_results, graphiti, langgraph, letta, mcp_graph, mem0_evaluation, mem0)
