"""Compiles gsplat's kernels into its package, with the compiler from NVIDIA's wheels. It needs g++, but no GPU.

TORCH_CUDA_ARCH_LIST="8.6;9.0" python -m houselayout.reconstruction.splats.compiling
"""

import os
import re
import shutil
import sysconfig
import tempfile
from importlib.metadata import distribution
from pathlib import Path

MAX_CHANNELS = 9  # kernels for up to 513 take most of the time, and splats render 8


def one_unit(sources: Path) -> str:
    """All the kernels as one file, so that torch's headers are parsed once and not 25 times."""
    # Two of the files use one name for their kernels.
    texts = (
        file.read_text().replace("in_range_kernel", f"in_range_{file.stem}") for file in sorted(sources.glob("*.cu"))
    )
    text = "\n#undef __GS__CALL_\n".join(texts)
    return re.sub(r"__GS__CALL_\((\d+)\)", lambda call: call[0] * (int(call[1]) <= MAX_CHANNELS), text)


def main() -> None:
    package = Path(str(distribution("gsplat").locate_file("gsplat")))
    toolkit = Path(str(distribution("nvidia-cuda-nvcc").locate_file("nvidia/cu13")))
    os.environ["CUDA_HOME"] = str(toolkit)  # torch reads it when it is imported
    os.environ["PATH"] += os.pathsep + sysconfig.get_path("scripts")  # for ninja
    from torch.utils import cpp_extension

    sources = package / "cuda/csrc"
    with tempfile.TemporaryDirectory() as folder:
        build = Path(folder)
        (build / "kernels.cu").write_text(one_unit(sources))
        (build / "libcudart.so").symlink_to(toolkit / "lib/libcudart.so.13")  # the wheels lack the linker's name for it
        cpp_extension.load(
            "csrc",
            [str(build / "kernels.cu"), str(sources / "ext.cpp")],
            extra_cuda_cflags=["-O3", "--use_fast_math"],
            extra_ldflags=[f"-L{build}"],
            extra_include_paths=[str(sources), str(sources / "third_party/glm")],
            build_directory=folder,
        )
        shutil.copy(build / "csrc.so", package)


if __name__ == "__main__":
    main()
