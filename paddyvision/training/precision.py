"""bfloat16, where the processor has it. Without that help it is slower than full precision."""

import torch


def has_bfloat16() -> bool:
    abilities = torch.cpu.get_capabilities()
    return any(abilities.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))


def half_precision(wanted: bool = True) -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=wanted and has_bfloat16())
