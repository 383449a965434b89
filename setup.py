"""Builds the native modules. Everything else is in pyproject.toml."""

import os
import runpy
import sys
from glob import glob
from pathlib import Path

from Cython.Build import cythonize
from pybind11.setup_helpers import ParallelCompile, Pybind11Extension
from setuptools import Extension, setup

# Never -march=native or -ffast-math: the binary must run anywhere, and give the same numbers.
FLAGS = ["-O3", "-g0", "-pthread", "-fno-math-errno", "-ffp-contract=fast"]
if sys.platform == "darwin":
    os.environ.setdefault("MACOSX_DEPLOYMENT_TARGET", "13.3")  # for std::to_chars of a float

fingerprint = runpy.run_path("lear_fast/support/fingerprint.py")["fingerprint"](Path())
core = Pybind11Extension(
    "lear_fast._core",
    sorted(glob("csrc/*.cpp")),
    depends=sorted(glob("csrc/*.h") + glob("csrc/*.inc") + glob("pyx/*")),
    cxx_std=17,
    define_macros=[("LEAR_FINGERPRINT", fingerprint)],
    extra_compile_args=FLAGS,
    extra_link_args=["-pthread"],
)
kernels = [
    Extension(
        f"lear_fast._{Path(source).stem}",
        [source],
        language="c++",
        extra_compile_args=[*FLAGS, "-std=c++17"],
    )
    for source in sorted(glob("pyx/*.pyx"))
]
directives = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
}

ParallelCompile().install()
setup(ext_modules=[core, *cythonize(kernels, build_dir="build", compiler_directives=directives)])
