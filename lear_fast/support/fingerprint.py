"""A digest of the native sources. setup.py runs this file too, so it imports nothing of ours."""

import hashlib
from pathlib import Path


def fingerprint(root: Path) -> str:
    sources = [*root.glob("csrc/[a-z]*.*"), *root.glob("pyx/[a-z]*.*")]
    kept = sorted(path for path in sources if path.suffix in {".h", ".inc", ".cpp", ".pyx", ".pxi"})
    return "x" + hashlib.sha256(b"".join(path.read_bytes() for path in kept)).hexdigest()[:16]
