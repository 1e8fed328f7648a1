import os
import re
import subprocess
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
