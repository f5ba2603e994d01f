import importlib.util
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from byname.errors import BynameError
from byname.kernel import LOAD_SECONDS, VECTORIZED_SECONDS, Kernel, Vectorized

SOURCE = """
from byname.kernel import Kernel, count_bits

def scaled(value):
    return value * FACTOR

@Kernel
def total(values):
    return scaled(values[0]) + count_bits(values[1] + 0)
"""
VALUES = np.array([200, 7], np.uint8)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("BYNAME_COMPILE", raising=False)
    monkeypatch.setenv("BYNAME_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def fresh_kernel(tmp_path, cache, monkeypatch):
    """Import a small kernel anew, as another run of a program would."""
    (tmp_path / "example.py").write_text(SOURCE)

    def load(factor=2):
        spec = importlib.util.spec_from_file_location("example", tmp_path / "example.py")
        module = importlib.util.module_from_spec(spec)
        module.FACTOR = factor
        monkeypatch.setitem(sys.modules, "example", module)
        spec.loader.exec_module(module)
        return module.total

    return load


def test_bytes_widen_compiled_or_not(fresh_kernel):
    total = fresh_kernel()
    assert total(VALUES, compiled=False) == total(VALUES, compiled=True) == 403


def test_only_large_work_repays_compiling_until_it_is_paid_for(fresh_kernel):
    total = fresh_kernel()
    assert not total.repays(LOAD_SECONDS / 2)
    assert total.repays(LOAD_SECONDS * 2)
    total(VALUES, compiled=True)
    assert total.repays(0)


def test_the_cache_is_in_the_users_folder_and_is_reused(fresh_kernel, cache, tmp_path):
    fresh_kernel()(VALUES, compiled=True)
    written = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.nb?")}
    assert written
    assert all(path.is_relative_to(cache) for path in written)
    assert fresh_kernel()(VALUES, compiled=True) == 403
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.nb?")} == written


def test_a_changed_constant_is_not_served_from_the_cache(fresh_kernel):
    assert [fresh_kernel(factor)(VALUES, compiled=True) for factor in (2, 3)] == [403, 603]


def test_a_cache_that_cannot_be_written_is_done_without(fresh_kernel, cache, tmp_path):
    cache.write_text("a file is in the way")
    assert fresh_kernel()(VALUES, compiled=True) == 403
    assert not list(tmp_path.rglob("*.nb?"))


def test_a_damaged_cache_is_dropped(fresh_kernel, cache):
    fresh_kernel()(VALUES, compiled=True)
    (code,) = cache.rglob("*.nbc")
    code.write_bytes(code.read_bytes()[:100])
    assert fresh_kernel()(VALUES, compiled=True) == 403
    assert not code.exists()


def test_an_unknown_setting_is_refused(monkeypatch):
    monkeypatch.setenv("BYNAME_COMPILE", "yes")
    with pytest.raises(BynameError, match="auto, always or never"):
        Kernel(sum).repays(1)


def test_a_few_names_load_neither_numba_nor_arrow():
    script = """
import sys
from byname.spelling import ENCODERS, encode, similar_pairs
for method in ENCODERS:
    encode("Müller", method), encode(["Müller", "Lee"] * 500, method)
similar_pairs(["lee", "lea"], max_edits=1)
print([name for name in ("numba", "pyarrow") if name in sys.modules])
"""
    environment = os.environ | {"BYNAME_COMPILE": "auto"}
    printed = subprocess.check_output(
        [sys.executable, "-X", "utf8", "-c", script], env=environment, text=True
    )
    assert printed.strip() == "[]"


def test_vectorized_kernels_are_compiled_once_they_have_run_long_enough(cache, monkeypatch):
    monkeypatch.setattr(Vectorized, "_seconds_run", 0.0)
    monkeypatch.delitem(sys.modules, "numba", raising=False)
    clock = iter(np.arange(4) * 0.6 * VECTORIZED_SECONDS)
    monkeypatch.setattr("byname.kernel.time", SimpleNamespace(thread_time=clock.__next__))
    for _ in range(2):
        assert not Vectorized.are_compiled()
        Vectorized(lambda: None)()
    assert Vectorized.are_compiled()
