import os
import shutil
import subprocess
import sys
from pathlib import Path

import omaha_env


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
    code = "import omaha_env; print(omaha_env.rank_hands([[0, 4, 8, 12]], [[16, 20, 24, 50, 51]])[1][0])"

    def run(cache):
        return python(code, cwd=tmp_path, env=environment | {"XDG_CACHE_HOME": str(cache), "HOME": str(cache)})

    cold, warm = run(tmp_path / "cache"), run(tmp_path / "cache")
    assert cold.stdout == warm.stdout != "0\n"
    assert "compiling" in cold.stderr
    assert "compiling" not in warm.stderr
    with (package / "engine" / "rules" / "pots.py").open("a") as file:
        file.write("# changed\n")
    assert "compiling" in run(tmp_path / "cache").stderr
    assert run(package / "engine" / "__pycache__" / "nowhere").stdout == cold.stdout
