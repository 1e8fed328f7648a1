import json
from html.parser import HTMLParser

import pytest

from repcam.errors import InputError

ODD_ACTIVITY, ODD_FILE = "_$\\x$ <i>é 锯木 &amp; {{ 7 }}", '"><script>.mp4'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text.append(data)


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_the_page_stands_alone_and_names_stay_text(repcam, folder, tmp_path, recipe):
    sawing = {f"{ODD_ACTIVITY}/{p}{ODD_FILE}": f"sawing/{p}.mp4" for p in "ab"}
    clips = folder(sawing | {f"hammering/{p}.mp4": f"hammering/{p}.mp4" for p in "ab"})
    printed = repcam("evaluate", clips, "--recipe", recipe, "--json", "--report", tmp_path / "page.html")

    verdict, page = json.loads(printed), Page(tmp_path / "page.html")
    assert [score["name"] for score in verdict["classes"]] == [ODD_ACTIVITY, "hammering"]
    assert ODD_ACTIVITY in page.text and verdict["summary"][0] in page.text
    assert all(f"{clip['file']}: {clip['answer']}" in page.text for clip in verdict["clips"])
    assert len(verdict["clips"]) == verdict["accuracy"]["clips"] == 4
    assert not {"script", "i", "link"} & {tag for tag, _ in page.tags}
    sources = [attributes["src"] for _, attributes in page.tags if "src" in attributes]
    assert len(set(sources)) == 6 and all(source.startswith("data:image/svg") for source in sources)


def test_build_gives_a_verdict_and_a_page_even_for_one_clip(repcam, folder, tmp_path):
    clips, page = folder({"sawing/a.mp4": "sawing/a.mp4"}), tmp_path / "page.html"
    printed = repcam("build", clips, "-o", tmp_path / "one.bundle", "--report", page)
    assert printed.startswith("Verdict: Unproven") and "Nothing was tested" in printed
    assert "Film more clips of sawing" in "".join(Page(page).text)


@pytest.mark.parametrize("report", ["no/page.html", "folder.html", "clip.mp4", "link.html", "out.html"])
def test_a_bad_report_path_is_refused_before_the_clips_are_looked_for(repcam, tmp_path, report):
    (tmp_path / "folder.html").mkdir()
    (tmp_path / "clip.mp4").write_bytes(b"footage")
    (tmp_path / "link.html").symlink_to("clip.mp4")
    with pytest.raises(InputError, match=f"{report}: "):
        repcam("build", tmp_path / "absent", "-o", tmp_path / "out.html", "--report", tmp_path / report)
    assert (tmp_path / "clip.mp4").read_bytes() == b"footage"
