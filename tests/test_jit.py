import os
import re
import subprocess
import sys
from pathlib import Path

import boundlib

SCRIPT = """
from boundlib.jit import kernel

@kernel()
def double(x):
    return 2 * x

print(double(21), len(double.stats.cache_hits))
"""


def run(folder, cache):
    script = folder / "script.py"
    if not script.exists():
        script.write_text(SCRIPT)
    places = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], str(cache))
    return subprocess.check_output([sys.executable, script], env=os.environ | places, text=True).split()


def test_a_damaged_cache_is_mended(tmp_path):
    cache = tmp_path / "cache"
    assert run(tmp_path, cache) == ["42", "0"]
    for file in cache.rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert run(tmp_path, cache) == ["42", "0"]
    assert run(tmp_path, cache) == ["42", "1"]


def test_kernels_run_where_nothing_can_be_written(tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file in the way stops even root
    assert run(tmp_path, blocked / "cache") == ["42", "0"]


def test_no_kernel_uses_the_bare_cache():
    files = Path(boundlib.__file__).parent.rglob("*.py")
    assert [file.name for file in files if re.search(r"@njit\(.*cache=True", file.read_text(encoding="utf-8"))] == []
