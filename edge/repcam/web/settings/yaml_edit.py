"""Changes values in a YAML text, and leaves every other character as its owner typed it.

The parser gives the place of each value in the text. The old and new settings are walked beside the parsed
tree, and each difference becomes a splice: a value replaced, an entry added after its last sibling, or an
entry taken out. The comments in whatever is replaced or taken out stay, on lines of their own. A library that
writes the whole file again would indent it anew, and lose the comments that follow a deleted entry.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

import yaml

Splice = tuple[int, int, str]
_ABSENT = object()


def edit_yaml(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    """`old` is what `text` says, and `new` what it is to say; both leave out the defaults."""
    newline = "\r\n" if "\r\n" in text else "\n"
    text = text.replace("\r\n", "\n").removesuffix("\n") + "\n"
    root = yaml.compose(text)
    assert root  # it says something
    splices = sorted(_Editor(text).change(root, old, new), key=lambda splice: splice[:2])
    for start, end, inserted in reversed(splices):
        text = text[:start] + inserted + text[end:]
    text += "" if yaml.compose(text) else "{}\n"  # an empty file would pass for a failed copy
    return text.replace("\n", newline)


class _Editor:
    def __init__(self, text: str) -> None:
        self._text = self._bare = text
        for token in yaml.scan(text):  # so that a # in a value is not taken for a comment
            if isinstance(token, yaml.ScalarToken) and token.start_mark and token.end_mark:
                start, end = token.start_mark.index, token.end_mark.index
                self._bare = self._bare[:start] + "x" * (end - start) + self._bare[end:]

    def change(self, node: yaml.Node, old: Any, new: Any) -> Iterator[Splice]:
        if old == new:
            return
        if _is_block(node) and isinstance(new, dict):
            yield from self._change_mapping(node, old or {}, new)
        elif _is_block(node):
            yield from self._change_sequence(node, old, new)
        else:
            start, end = node.start_mark.index, node.end_mark.index
            if comments := self._comments(start, end, node.start_mark.column):
                yield self._line_start(start), self._line_start(start), comments
            yield start, end, self._flow(node, old, new)

    def _change_mapping(self, node: yaml.Node, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Splice]:
        column = node.value[0][0].start_mark.column
        for key, value in node.value:
            was, now = old.get(key.value), new.get(key.value, _ABSENT)
            if now is _ABSENT:
                if key.value in old:
                    yield self._removal(key.start_mark.index, _end(value), column)
            elif was != now and (not value.value or not (now or isinstance(value, yaml.ScalarNode))):
                start, end = key.start_mark.index, _end(value)
                yield self._line_start(start), self._line_start(start), self._comments(start, end, column)
                yield start, end, _entry(key.value, now, column).strip()
            else:
                yield from self.change(value, was, now)
        present = {key.value for key, _ in node.value}
        place = self._line_end(_end(node)) if column else node.end_mark.index
        for key, now in new.items():
            if key not in present and now != old.get(key):
                yield place, place, ("" if column else "\n") + _entry(key, now, column)

    def _change_sequence(self, node: yaml.Node, old: list[Any], new: list[Any]) -> Iterator[Splice]:
        dashes = [self._bare.rindex("-", 0, item.start_mark.index) for item in node.value]
        column = dashes[0] - self._line_start(dashes[0])
        matcher = SequenceMatcher(None, [*map(_identity, old)], [*map(_identity, new)], autojunk=False)
        place = self._line_start(dashes[0])
        for _, old_from, old_to, new_from, new_to in matcher.get_opcodes():
            for was, now in zip_longest(range(old_from, old_to), range(new_from, new_to)):
                if was is None:
                    yield place, place, f"{' ' * column}- {_dumped(new[now])}\n"
                    continue
                item = node.value[was]
                if now is None:
                    yield self._removal(dashes[was], _end(item), column)
                elif _is_block(item) and not new[now]:
                    yield item.start_mark.index, _end(item), _dumped(new[now])
                else:
                    yield from self.change(item, old[was], new[now])
                place = self._line_end(_end(item))

    def _flow(self, node: yaml.Node, old: Any, new: Any) -> str:
        """In braces or brackets, what has not changed keeps its order and spelling."""
        start, end = node.start_mark.index, node.end_mark.index
        if old == new and "#" not in self._bare[start:end]:
            return self._text[start:end]
        if not (isinstance(node, yaml.MappingNode) and isinstance(new, dict)):
            return _dumped(new)
        old, entries = old or {}, {}
        for key, value in node.value:
            if key.value in new or key.value not in old:
                entries[key.value] = self._flow(value, old.get(key.value), new.get(key.value))
        entries |= {key: _dumped(value) for key, value in new.items() if key not in entries}
        return "{" + ", ".join(f"{key}: {value}" for key, value in entries.items()) + "}"

    def _removal(self, start: int, end: int, column: int) -> Splice:
        end = self._line_end(end)
        comments, line = self._comments(start, end, column), self._line_start(start)
        if self._text[line:start].strip("\ufeff "):  # the dash of an item that goes on below
            return start, end, comments.lstrip() or "\n"
        return start - column, end, comments

    def _comments(self, start: int, end: int, column: int) -> str:
        return "".join(f"{' ' * column}{comment}\n" for comment in re.findall("#.*", self._bare[start:end]))

    def _line_start(self, index: int) -> int:
        return self._text.rfind("\n", 0, index) + 1 or int(self._text[0] == "\ufeff")

    def _line_end(self, index: int) -> int:
        return self._text.index("\n", index - 1) + 1


def _is_block(node: yaml.Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


def _end(node: yaml.Node) -> int:
    """Where its last value ends. A block's own mark lies past the comments that follow it."""
    if not _is_block(node):
        return node.end_mark.index
    return _end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])


def _identity(item: Any) -> str:
    """So that the comments on a zone or a pin stay with it when another is taken out."""
    return repr(item.get("name", item.get("pin", item)) if isinstance(item, dict) else item)


def _entry(key: str, value: Any, column: int) -> str:
    indent = " " * column
    if value and isinstance(value, dict):
        return f"{indent}{key}:\n" + "".join(_entry(*item, column + 2) for item in value.items())
    if value and isinstance(value, list) and isinstance(value[0], dict):
        return f"{indent}{key}:\n" + "".join(f"{indent}  - {_dumped(item)}\n" for item in value)
    return f"{indent}{key}: {_dumped(value)}\n"


def _dumped(value: Any) -> str:
    line = yaml.safe_dump(
        [value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=1 << 30
    )
    return line.strip()[1:-1]
