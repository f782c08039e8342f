"""What a request cost, at the list prices that come with genai-prices."""

import asyncio
from dataclasses import replace

from core.ports.runner import TokensUsed


async def priced(used: TokensUsed, provider: str | None = None) -> TokensUsed:
    """Add the cost, if the model is known. With no `provider`, the model's name decides."""
    if used.cost is not None or not used.model:
        return used
    return replace(used, cost=await asyncio.to_thread(_cost, used, provider))


def _cost(used: TokensUsed, provider: str | None) -> float | None:
    from genai_prices import Usage, calc_price  # It takes 30 MB, so it is imported late.

    try:
        usage = Usage(
            input_tokens=used.input,
            output_tokens=used.output,
            cache_read_tokens=used.cached,
            cache_write_tokens=used.cache_written,
            cache_write_1h_tokens=used.cache_written_for_an_hour,
        )
        return float(calc_price(usage, used.model, provider_id=provider).total_price)
    except (LookupError, ValueError):  # an unknown model, or counts that do not add up
        return None
