"""Compiled kernels on disk: one file for each signature, used only if it is whole and fresh.

Numba's own files will not do. It sees edits only to a kernel's own source file, fails for good
on a damaged file, and numbers its files through an index on which first runs can race.
"""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps


def _digest_of_sources() -> bytes:
    """Covers this folder, and every file of the package that can hold a kernel or an overload."""
    folder = Path(__file__).parent
    digest = hashlib.sha256(f"{numba.__version__} {llvmlite.__version__}".encode())
    for path in sorted(folder.parent.rglob("*.py")):
        source = path.read_bytes()
        if folder in path.parents or b"bmds.kernels" in source or b"numba" in source:
            digest.update(source)
    return digest.digest()


_SOURCES = _digest_of_sources()


class KernelCache(FunctionCache):
    """Lives where Numba's would, and so follows NUMBA_CACHE_DIR."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Files(Path(self.cache_path), self._impl.filename_base)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first load its whole compiler, and SciPy's linear algebra with it."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk only makes the next run compile again
            super().save_overload(signature, compiled)


class _Files:
    """Each starts with a checksum of the sources and its content, so writers need no lock."""

    def __init__(self, folder: Path, stem: str) -> None:
        self._folder, self._stem = folder, stem

    def save(self, key: Any, compiled: Any) -> None:
        content = dumps((key, compiled))
        self._path(key).write_bytes(_checksum(content) + content)

    def load(self, key: Any) -> Any:
        try:
            stored = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, content = stored[: len(_SOURCES)], stored[len(_SOURCES) :]
        if checksum != _checksum(content):
            return None
        stored_key, compiled = pickle.loads(content)
        return compiled if stored_key == key else None

    def _path(self, key: Any) -> Path:
        signature, processor, _ = key
        name = hashlib.sha256(f"{signature} {processor}".encode()).hexdigest()[:16]
        return self._folder / f"{self._stem}.{name}.nbc"


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(_SOURCES + content).digest()
