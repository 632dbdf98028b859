"""DeBERTa's forward pass, with the work that a classifier of short pairs never uses left out.

The transformers version scores each token against all 512 relative positions, and runs all through the last block.
"""

from typing import Any

import torch


def pooled(model: Any, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """The pooled output that the model's classifier takes. No dropout is applied to attention."""
    encoder = model.deberta.encoder
    hidden = model.deberta.embeddings(ids, mask=mask)
    distances, middle = encoder.get_rel_pos(hidden)[0], encoder.position_buckets
    reach = min(int(distances.max()), middle - 1)
    positions = encoder.get_rel_embedding()[None, middle - reach : middle + reach + 1]
    places = distances.clamp(-reach, reach) + reach
    padding = torch.where(mask.bool(), 0, -torch.inf).to(hidden.dtype)[:, None, None]
    for block in encoder.layer:
        wanted = hidden[:, :1] if block is encoder.layer[-1] else hidden
        attended = _attend(block.attention.self, wanted, hidden, positions, places[: wanted.shape[1]], padding)
        hidden = block.attention.output(attended, wanted)
        hidden = block.output(block.intermediate(hidden), hidden)
    return model.pooler(hidden)


def _attend(
    attention: Any,
    wanted: torch.Tensor,
    hidden: torch.Tensor,
    positions: torch.Tensor,
    places: torch.Tensor,
    padding: torch.Tensor,
) -> torch.Tensor:
    """`places` has, for each wanted token and each other one, the row of `positions` for their distance."""

    def by_head(values: torch.Tensor) -> torch.Tensor:
        return values.unflatten(-1, (attention.num_attention_heads, -1)).transpose(1, 2)

    def by_distance(tokens: torch.Tensor, projection: Any, index: torch.Tensor) -> torch.Tensor:
        scores = torch.einsum("bhnd,hpd->bhnp", tokens, by_head(projection(positions))[0])
        return scores.gather(-1, index.expand(*tokens.shape[:2], -1, -1))

    queries, keys = by_head(attention.query_proj(wanted)), by_head(attention.key_proj(hidden))
    scores = (
        queries @ keys.mT
        + by_distance(queries, attention.key_proj, places)
        + by_distance(keys, attention.query_proj, places.T).mT
    )
    weights = (scores * (3 * keys.shape[-1]) ** -0.5 + padding).softmax(-1)
    return (weights @ by_head(attention.value_proj(hidden))).transpose(1, 2).flatten(2)
