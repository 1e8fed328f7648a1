import os
from pathlib import Path

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def real_clips():
    """The real footage, which has no licence to be in the repository."""
    folder = Path(os.environ.get("REPCAM_CLIPS", Path(__file__).parents[2] / "shared" / "clips"))
    if not folder.is_dir():
        pytest.skip(f"no real footage in {folder}; REPCAM_CLIPS names another folder")
    return folder
