import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

INSTALLER = Path(__file__).parents[3] / "firmware_config/install.sh"


@pytest.mark.parametrize(("has_page", "mode"), [(True, 0o770), (False, 0o750)])
def test_a_rerun_leaves_the_settings_writable_only_for_a_page(tmp_path, has_page, mode):
    step = re.search(r"(?ms)^install_config\(\).*?^}", INSTALLER.read_text())[0]
    if has_page:
        (tmp_path / "unit").touch()
    script = f"settings=etc page_unit=unit here=$1\n{step}\ninstall_config"
    script = script.replace("-g repcam", f"-g {os.getgid()}")
    subprocess.run(["bash", "-euc", script, "-", INSTALLER.parent], cwd=tmp_path, check=True)
    assert (tmp_path / "etc").stat().st_mode & 0o777 == mode


def test_the_python_that_it_calls_is_there():
    text = INSTALLER.read_text()
    snippets, modules = re.findall(r"-c '(from repcam.*?)'", text), re.findall(r" -m (repcam[\w.]*)", text)
    assert snippets and modules and all(map(importlib.util.find_spec, modules))
    for snippet in snippets:
        subprocess.run([sys.executable, "-c", snippet], check=True)
