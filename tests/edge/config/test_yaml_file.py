from typing import Annotated, Literal

import msgspec
import pytest

from repcam.config.yaml_file import load_yaml
from repcam.errors import InputError


class Part(msgspec.Struct, forbid_unknown_fields=True):
    size: Annotated[int, msgspec.Meta(ge=1, le=20)]
    delay: float = 0.0

    def __post_init__(self):
        if self.delay > 100:
            raise ValueError("delay is too long")


class Whole(msgspec.Struct, forbid_unknown_fields=True):
    parts: tuple[Part, ...] = ()
    password: str | None = None
    names: tuple[str, ...] = ()
    switch: Literal["on", "off"] = "on"
    enabled: bool = False
    scores: dict[str, float] = {}


def load(text):
    return load_yaml(text.encode(), Whole, "file.yaml")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{}", Whole()),
        ("password: null", Whole()),
        ("password: 'a://b:c@d'", Whole(password="a://b:c@d")),
        (r'names: ["\ud83d\ude00", "\U0001f600"]', Whole(names=("\U0001f600",) * 2)),
        ("parts:\n", Whole()),
        ("parts: [{size: 017, delay: 1e-3}]", Whole(parts=(Part(17, 0.001),))),
        ("parts: [{size: '08', delay: .5}]", Whole(parts=(Part(8, 0.5),))),
        ("parts: [&a {size: 2}, {<<: *a, delay: 1}]", Whole(parts=(Part(2), Part(2, 1)))),
        ("password: 01.10", Whole(password="01.10")),
        ("names: [no, 2024-01-01, 007]", Whole(names=("no", "2024-01-01", "007"))),
        ("switch: off\nenabled: yes", Whole(switch="off", enabled=True)),
        ("scores: {1: 2, on: .inf}", Whole(scores={"1": 2, "on": float("inf")})),
    ],
)
def test_values_mean_what_was_typed(text, expected):
    assert load(text) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows(encoding):
    assert load_yaml("names:\r\n- sägen\r\n".encode(encoding), Whole, "f").names == ("sägen",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nparts: [{size: 40}]", "line 2: parts[0].size is 40; allowed: a whole number at least 1 and at"),
        ("parts: [{size: 1, delay: 1:30}]", "parts[0].delay is 1:30; allowed: a number"),
        ("parts: [{size: 1, delay: 0,5}]", "parts[0] has an entry that is not `key: value`"),
        ("parts: [{size: 1, delay: 101}]", "parts[0] is wrong: delay is too long"),
        ("parts: [{delay: 1}]", "parts[0] needs the key `size`"),
        ("prats: []", "has no key `prats` (did you mean `parts`?); allowed: parts, password"),
        ("switch: on\nswitch: off", "line 2: the file has the key `switch` twice"),
        ("switch: maybe", "switch is 'maybe'; allowed: off, on"),
        ("", "is empty"),
        ("# nothing\n", "only comments"),
        ("---\n# nothing\n", "only comments"),
        ("\npassword: #abc", "line 2: password is empty; give it a value, in quotes if"),
        ("password: &abc", "password is empty"),
        ("enabled:", "enabled is empty"),
        (r'names: ["\ud83d"]', "escape is no character"),
        (r'"\ude00": 1', "escape is no character"),
        (r'names: ["\UFFFFFFFF"]', "escape is no character"),
        ("names: a", "names is 'a'; allowed: a list"),
        ("parts:\n\t- 1", "line 2: not valid YAML"),
        ("switch:\u00a0on\nnames: []", "line 1 has a no-break space"),
        ("names: !!python/object/apply:os.getcwd []", "YAML tag"),
        ("names: &a [*a]", "nested too deeply"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError, match=r"^file\.yaml") as error:
        load(text)
    assert message in str(error.value)


@pytest.mark.parametrize(
    "text",
    [
        "password: *hunter2",
        "password: !hunter2",
        "password: @hunter2",
        "password: [hunter2]",
        "password: 'hunter2",
        "password:hunter2",
        "{password: a,hunter2}",
        "{password:hunter2}",
        "pasword: hunter2",
        "password:hunter2: 1\npassword:hunter2: 2",
        "names: rtsp://me:hunter2@camera",
    ],
)
def test_errors_never_show_a_password(text):
    with pytest.raises(InputError) as error:
        load(text)
    assert "hunter2" not in str(error.value)
