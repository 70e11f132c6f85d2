import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import omaha_env

RANK = "import omaha_env; print(omaha_env.rank_hands([[0, 4, 8, 12]], [[16, 20, 24, 50, 51]])[1][0])"
RANKED = f"{omaha_env.rank_hands([[0, 4, 8, 12]], [[16, 20, 24, 50, 51]])[1][0]}\n"


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True, **options)


def test_importing_loads_neither_torch_nor_pygame():
    code = "import sys, omaha_agents; omaha_agents.load('equity'); print({'torch', 'pygame'} & set(sys.modules))"
    assert python(code).stdout == "set()\n"


def test_a_warm_start_does_not_wake_the_compiler():
    code = "import sys, omaha_env as o; o.Hand(o.Rules()).call(); print('numba.np.arraymath' in sys.modules)"
    omaha_env.Hand(omaha_env.Rules()).call()
    assert python(code).stdout == "False\n"


def test_a_change_in_any_engine_file_recompiles_even_where_the_install_is_read_only(tmp_path):
    package = tmp_path / "omaha_env"
    shutil.copytree(Path(omaha_env.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for source in list(package.rglob("__init__.py")):
        (source.parent / "__pycache__").touch()  # a file in its place stops even root from writing there
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}

    def run(cache):
        return python(RANK, cwd=tmp_path, env=environment | {"XDG_CACHE_HOME": str(cache), "HOME": str(cache)})

    cold, warm = run(tmp_path / "cache"), run(tmp_path / "cache")
    assert cold.stdout == warm.stdout == RANKED != "0\n"
    assert "compiling" in cold.stderr
    assert "compiling" not in warm.stderr
    with (package / "engine" / "rules" / "pots.py").open("a") as file:
        file.write("# changed\n")
    assert "compiling" in run(tmp_path / "cache").stderr
    assert run(package / "engine" / "__pycache__" / "nowhere").stdout == cold.stdout


def test_cold_processes_share_a_cache_and_a_damaged_file_is_compiled_again(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    with ThreadPoolExecutor() as threads:
        assert {done.stdout for done in threads.map(lambda _: python(RANK, env=environment), range(2))} == {RANKED}
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".nbc"}  # no index, in which they could take the same number
    for number, path in enumerate(files):
        path.write_bytes(path.read_bytes()[: 1000 * number])
    mended, warm = python(RANK, env=environment), python(RANK, env=environment)
    assert (mended.stdout, warm.stdout, "compiling" in mended.stderr, warm.stderr) == (RANKED, RANKED, True, "")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on the size of a process's files.")
def test_a_full_disk_costs_only_time_and_numba_may_be_switched_off(tmp_path):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
    own = "; import numba; print(type(numba.njit(lambda: 1)).__name__)"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_DISABLE_JIT": "1"}
    done = python(full + RANK + own, env=environment | {"PYTHONDONTWRITEBYTECODE": "1"})
    assert done.stdout == RANKED + "function\n"
    assert done.stderr.count("cannot be saved (File too large)") == 1
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
