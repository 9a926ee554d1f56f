"""The cffi builder of the kernels in csrc/. setup.py hands it to setuptools."""

from pathlib import Path

from cffi import FFI

SOURCE = Path("csrc")
FLAGS = ["-std=gnu11", "-O3", "-ffp-contract=fast", "-fno-math-errno", "-fno-trapping-math"]

ffi = FFI()
header = (SOURCE / "phonotome.h").read_text(encoding="utf-8").splitlines()
ffi.cdef("\n".join(line for line in header if not line.startswith(("#pragma", "#include"))))
ffi.set_source(
    "edge.dsp._kernels",
    '#include "phonotome.h"',
    sources=sorted(map(str, SOURCE.glob("*.c"))),
    depends=sorted(map(str, SOURCE.glob("*.h"))),
    include_dirs=[str(SOURCE)],
    extra_compile_args=FLAGS,
    libraries=["m"],
)
