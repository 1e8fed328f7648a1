import pytest
from msgspec.structs import replace

from repcam.errors import InputError
from repcam.recognition.recipe import PAPER, load_recipe


def test_a_file_changes_only_what_it_names(tmp_path):
    (path := tmp_path / "lee.yaml").write_text("base: paper\nfilter: lee\nfilter_radius: 4\n")
    assert load_recipe(str(path)) == replace(PAPER, filter="lee", filter_radius=4)


@pytest.mark.parametrize("base", ["default", "paper"])
@pytest.mark.parametrize("signal", ["centroid", "shape"])
def test_other_signals_need_no_other_key(tmp_path, base, signal):
    (path := tmp_path / "mine.yaml").write_text(f"base: {base}\nsignals: [{signal}]\n")
    assert load_recipe(str(path)).signals == (signal,)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("base: paper\ninterval: 6", "power of two"),
        (" \n", "empty"),
        ("# base: paper", "only comments"),
        ("base: paper\nthreshold:", "threshold is empty"),
        ("leads:\n# - flow", "leads is empty"),
        ("signals: [shape]\nleads: [flow]", "leads names flow"),
        ("filter: gauss", "gauss"),
        ("filtre: lee", "filtre"),
        ("threshold: 20", "centroid"),
        ("base: paper\nsignals: [centroid, flow]", "mixes"),
    ],
)
def test_a_wrong_recipe_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=f"mine.yaml.*{cause}"):
        load_recipe(str(path))
