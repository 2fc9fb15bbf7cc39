"""What this machine can run an encoder on."""

import os

import torch


def has_gpu() -> bool:
    """Tell whether PyTorch sees an accelerator."""
    return bool(torch.accelerator.is_available())


def cpu_precision() -> torch.dtype:
    """Give bfloat16 where the CPU multiplies it natively. Emulated, it is slower than float32."""
    ceiling = os.environ.get("ONEDNN_MAX_CPU_ISA", os.environ.get("DNNL_MAX_CPU_ISA", "DEFAULT")).upper()
    allowed = any(mark in ceiling for mark in ("DEFAULT", "ALL", "BF16", "FP16", "AMX", "AVX10"))
    native = torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if allowed and native and torch.backends.mkldnn.is_available() else torch.float32
