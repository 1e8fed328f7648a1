"""Reads a YAML file into a msgspec Struct, and words each mistake for the person who typed it."""

import difflib
import re
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec import inspect as kinds

from repcam.config.urls import looks_like_url
from repcam.errors import InputError

T = TypeVar("T")

_TAG = "tag:yaml.org,2002:"
_MAX_VALUES = 200_000  # aliases let a small file stand for a huge one
_PRIVATE = re.compile(r"\.(source|username|password|url)\b")  # keys whose values no message shows
_UNSEEN = "not shown, in case of a password; a camera's goes after `source:`"
_ANY = kinds.AnyType()


def load_yaml(data: bytes, schema: type[T], name: str) -> T:
    """Raises `InputError` with `name`, the line, the key, its value and what is allowed."""
    try:
        reader = _Reader(data, name)
        return reader.convert(schema)
    except yaml.reader.ReaderError:
        raise InputError(f"{name}: is not plain UTF-8 text; save it again as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        # PyYAML's own message quotes the line, which may hold a password.
        problem = re.sub(r"(alias|handle|tag) .*", r"\1", error.problem or "")
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if (place := data.find("\N{NO-BREAK SPACE}".encode())) >= 0:  # pasted from a web page, and invisible
            problem += f"; line {len(data[: place + 1].splitlines())} has a no-break space"
        raise InputError(
            f"{name} line {line}: not valid YAML ({problem}); "
            "indent with spaces, put a space after each colon, and quote text that has punctuation"
        ) from None
    except RecursionError:
        raise InputError(f"{name}: is nested too deeply") from None


class _Loader(yaml.SafeLoader):
    def scan_flow_scalar(self, style: str) -> yaml.ScalarToken:
        """JSON writes an emoji as two escapes, which PyYAML leaves as halves that cannot be printed."""
        start = self.get_mark()
        try:
            token = super().scan_flow_scalar(style)
            token.value = token.value.encode("utf-16", "surrogatepass").decode("utf-16")
        except (ValueError, OverflowError):
            raise yaml.MarkedYAMLError(problem="a \\u escape is no character", problem_mark=start) from None
        return token


class _Reader:
    """Follows the schema, since YAML alone reads `pin: 017` as 15 and `password: 1.10` as 1.1."""

    def __init__(self, data: bytes, name: str) -> None:
        self._loader, self._name = _Loader(data), name
        self._places: dict[str, tuple[yaml.Node, kinds.Type]] = {}

    def convert(self, schema: type[T]) -> T:
        root = self._loader.get_single_node()
        if root is None or root.tag == _TAG + "null":  # a failed copy would otherwise drop every setting
            raise InputError(
                f"{self._name}: is empty, or has only comments; copy it again, or write a `key: value` line"
            )
        plain = self._read(root, kinds.type_info(schema), "")
        try:
            return msgspec.convert(plain, schema, strict=False)
        except msgspec.ValidationError as error:
            cause, _, path = str(error).partition(" - at `$")
            path = path.rstrip("`")
            if path not in self._places:
                raise InputError(f"{self._name}: {error}") from None
            node, kind = self._places[path]
            if missing := re.match(r"Object missing required field `(.*)`", cause):
                raise self._error(node, path, f"needs the key `{missing[1]}`") from None
            if error.__cause__ and not path:  # the schema's own __post_init__
                raise InputError(f"{self._name}: {cause}") from None
            if error.__cause__:
                raise self._error(node, path, f"is wrong: {cause}") from None
            raise self._error(node, path, f"is {_shown(node, path)}; allowed: {_allowed(kind)}") from None

    def _read(self, node: yaml.Node, kind: kinds.Type, path: str) -> Any:
        self._places[path] = node, kind
        if len(self._places) > _MAX_VALUES:
            raise InputError(f"{self._name}: holds more than {_MAX_VALUES} values")
        if node.tag not in self._loader.yaml_constructors and node.tag != _TAG + "value":
            raise self._error(node, path, "starts with a YAML tag; put the value in quotes")
        options = options_of(kind)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, options, path)
        items = [option.item_type for option in options if isinstance(option, kinds.CollectionType)]
        items += [option.item_types[0] for option in options if isinstance(option, kinds.TupleType)]
        if isinstance(node, yaml.SequenceNode):
            item = items[0] if items else _ANY
            return [self._read(child, item, f"{path}[{index}]") for index, child in enumerate(node.value)]
        if node.tag == _TAG + "null":
            if len(options) > 1:
                return None
            return [] if items else {} if isinstance(options[0], kinds.StructType) else None
        is_text = any(isinstance(option, kinds.StrType) for option in options)
        if is_text and looks_like_url(node.value) and not _PRIVATE.search(path):
            raise self._error(node, path, f"is a URL ({_UNSEEN}); allowed: {_allowed(kind)}")
        return self._scalar(node, options)

    def _scalar(self, node: yaml.Node, options: list[kinds.Type]) -> Any:
        text, types = node.value, {type(option) for option in options}
        if types <= {kinds.StrType, kinds.NoneType}:
            return text
        if re.fullmatch(r"[-+]?[0-9]{1,30}", text) and (node.tag == _TAG + "int" or kinds.IntType in types):
            return int(text)
        if any(isinstance(option, kinds.LiteralType) and text in option.values for option in options):
            return text
        if node.tag in (_TAG + "bool", _TAG + "float") and ":" not in text:
            try:
                return self._loader.construct_object(node)
            except (KeyError, ValueError):  # an explicit tag on other text
                pass
        return text

    def _mapping(self, node: yaml.MappingNode, options: list[kinds.Type], path: str) -> dict[Any, Any]:
        keys = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode) or (node.flow_style and _is_blank(value)):
                raise self._error(key, path, "has an entry that is not `key: value`; quote text with a comma")
            if looks_like_url(key.value):
                raise self._error(key, path, f"has a URL for a key ({_UNSEEN})")
            if key.value in keys:
                raise self._error(key, path, f"has the key `{_shown_key(key)}` twice; keep one")
            keys.add(key.value)
        self._loader.flatten_mapping(node)

        structs = [option for option in options if isinstance(option, kinds.StructType)]
        fields = {field.encode_name: field.type for struct in structs for field in struct.fields}
        fields |= {struct.tag_field: _ANY for struct in structs if struct.tag_field}
        rest = next((option.value_type for option in options if isinstance(option, kinds.DictType)), _ANY)
        omissible = {
            field.encode_name for struct in structs for field in struct.fields if _may_be_bare(field)
        }
        for key, value in node.value:
            if key.value not in fields and any(struct.forbid_unknown_fields for struct in structs):
                close = difflib.get_close_matches(str(key.value).lower(), fields, 1)
                hint = f" (did you mean `{close[0]}`?)" if close else ""
                unknown = _shown_key(key)
                raise self._error(key, path, f"has no key `{unknown}`{hint}; allowed: {', '.join(fields)}")
            if _is_blank(value) and key.value in fields.keys() - omissible:
                raise self._error(
                    key,
                    f"{path}.{key.value}",
                    "is empty; give it a value, in quotes if that starts with # or &, or remove the line",
                )
        return {
            key.value: self._read(value, fields.get(key.value, rest), f"{path}.{key.value}")
            for key, value in node.value
        }

    def _error(self, node: yaml.Node, path: str, complaint: str) -> InputError:
        subject = path.lstrip(".") or "the file"
        return InputError(f"{self._name} line {node.start_mark.line + 1}: {subject} {complaint}")


def options_of(kind: kinds.Type) -> list[kinds.Type]:
    if isinstance(kind, kinds.Metadata):
        return options_of(kind.type)
    if isinstance(kind, kinds.UnionType):
        return [option for member in kind.types for option in options_of(member)]
    return [kind]


def _is_blank(node: yaml.Node) -> bool:
    return node.tag == _TAG + "null" and not node.value


def _may_be_bare(field: kinds.Field) -> bool:
    """A heading with nothing under it, such as `gpio:`, if that can only mean the same as no heading."""
    is_heading = any(
        isinstance(option, kinds.CollectionType | kinds.StructType) for option in options_of(field.type)
    )
    return is_heading and (not field.default or isinstance(field.default, msgspec.Struct))


def _shown_key(key: yaml.Node) -> str:
    """With no space after the colon, a value becomes a part of its key."""
    return re.split(r"[:=]", str(key.value))[0]


def _shown(node: yaml.Node, path: str) -> str:
    if not isinstance(node, yaml.ScalarNode):
        return f"a list of {len(node.value)}" if isinstance(node, yaml.SequenceNode) else "a set of keys"
    is_private = _PRIVATE.search(path) or path.startswith(".notify")
    if is_private or looks_like_url(node.value) or re.search("passw|@", node.value, re.IGNORECASE):
        return "not accepted"
    if node.tag in (_TAG + "int", _TAG + "float"):
        return node.value[:60]
    return repr(node.value[:60]) if node.value else "empty"


def _allowed(kind: kinds.Type) -> str:
    match kind:
        case kinds.Metadata():
            return (kind.extra_json_schema or {}).get("description") or _allowed(kind.type)
        case kinds.UnionType():
            return ", or ".join(_allowed(one) for one in kind.types if not isinstance(one, kinds.NoneType))
        case kinds.IntType() | kinds.FloatType():
            limits = {"at least": kind.ge, "above": kind.gt, "at most": kind.le, "below": kind.lt}
            span = " and ".join(f"{word} {limit:g}" for word, limit in limits.items() if limit is not None)
            return f"{'a whole number' if isinstance(kind, kinds.IntType) else 'a number'} {span}".strip()
        case kinds.LiteralType():
            return ", ".join(map(str, kind.values))
        case kinds.BoolType():
            return "true or false"
        case kinds.StrType():
            return "text"
        case kinds.CollectionType():
            limits = {"at least": kind.min_length, "at most": kind.max_length}
            span = " and ".join(f"{word} {limit}" for word, limit in limits.items() if limit)
            return f"a list{f' of {span}' if span else ''}, such as [first, second]"
        case kinds.TupleType():
            return f"a list of {len(kind.item_types)}"
        case kinds.StructType():
            return "the keys " + ", ".join(field.encode_name for field in kind.fields)
    return "lines of `key: value`"
