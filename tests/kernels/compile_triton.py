"""Compiles the kernels for GPUs that need not be there. Triton's interpreter must be off."""

import re

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from lexigraft.kernels import triton_tiles
from lexigraft.kernels.triton_engine import Tiling

TYPES = {
    "*i32": "focus contexts masks aliases",
    "*i1": "is_augmented",
    "*fp32": "inputs outputs chances input_visits output_visits losses",
    "i32": "places layers passes rows partition seed",
    "fp32": "rate negatives most_visits",
}
TYPE_OF = {name: kind for kind, names in TYPES.items() for name in names.split()}


def compiled(kernel, gpu, tiling):
    values = {"DIM": 304, "WINDOW": 5, "BLOCK": 256, "LEARN": True}
    values |= {name.upper(): value for name, value in tiling._asdict().items()}
    signature = {name: TYPE_OF.get(name, "constexpr") for name in kernel.arg_names}
    constants = {name: values[name] for name, kind in signature.items() if kind == "constexpr"}
    aligned = {(n,): [["tt.divisibility", 16]] for n, kind in enumerate(signature.values()) if "*" in kind}
    options = {"num_warps": tiling.warps, "num_stages": tiling.stages}
    return triton.compile(ASTSource(kernel, signature, constants, aligned), GPUTarget("cuda", gpu, 32), options)


if __name__ == "__main__":
    for kernel in (triton_tiles.count_visits, triton_tiles.descend):
        for gpu in (80, 90):
            code = compiled(kernel, gpu, Tiling()).asm
            assert code["cubin"]
            print(kernel.__name__, re.search(r"\.target (sm_\d+)", code["ptx"])[1])
