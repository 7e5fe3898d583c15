"""From presets, a user's file and command-line roots to one validated config."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from nosograph.config.project import Config
from nosograph.errors import InputError
from nosograph.locations import DEMO_CONFIG, PRESETS


def load_config(
    configfile: Path | None = None, presets: Sequence[str] = (), roots: Mapping[str, Path] | None = None
) -> Config:
    """Lay `configfile` over the presets, and `roots` over both. With neither file nor preset, load the demo."""
    files = [_preset_file(name) for name in presets] + ([configfile] if configfile else [])
    merged: dict[str, Any] = {}
    for file in files or [DEMO_CONFIG]:
        merged = overlay(merged, _read(file))
    for name, root in (roots or {}).items():
        if name not in merged.get("cohorts", {}):
            raise InputError(f"--root: there is no cohort '{name}'; there is {', '.join(merged.get('cohorts', {}))}")
        merged = overlay(merged, {"cohorts": {name: {"root": str(root.expanduser().absolute())}}})
    try:
        return Config.model_validate(merged, context={"folder": configfile.absolute().parent} if configfile else None)
    except ValidationError as error:
        faults = dict.fromkeys(_describe(fault, merged) for fault in error.errors())
        raise InputError("\n  ".join([f"{configfile or 'the config'} is not valid:", *faults])) from None


def overlay(base: Mapping[str, Any], top: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge, lists and values replace, and None removes."""
    merged = dict(base)
    for key, value in top.items():
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, Mapping):
            merged[key] = overlay(merged[key] if isinstance(merged.get(key), Mapping) else {}, value)
        else:
            merged[key] = value
    return merged


def _preset_file(name: str) -> Path:
    known = {file.stem: file for file in sorted(PRESETS.glob("*.yaml"))}
    if name not in known:
        raise InputError(f"--preset: there is no preset '{name}'; there are {', '.join(known)}")
    return known[name]


class _StrictLoader(yaml.SafeLoader):
    """Mends silent losses of plain YAML: a key given twice, 010 read as 8, and a label such as No read as false."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        if node.tag == "tag:yaml.org,2002:int" and not re.fullmatch(r"[+-]?(0|[1-9]\d*)", node.value):
            return node.value
        return super().construct_object(node, deep)

    def construct_sequence(self, node: yaml.SequenceNode, deep: bool = False) -> list[Any]:
        _keep_as_text(node.value)
        return super().construct_sequence(node, deep)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        _keep_as_text([key for key, _ in node.value])
        seen = []
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key '{key.value}' is given twice", problem_mark=key.start_mark)
            seen.append(key.value)
        return super().construct_mapping(node, deep)


def _keep_as_text(nodes: list[yaml.Node]) -> None:
    for node in nodes:
        if node.tag == "tag:yaml.org,2002:bool":
            node.tag = "tag:yaml.org,2002:str"


def _read(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            content = yaml.load(stream, _StrictLoader)
    except OSError as error:
        raise InputError(f"cannot read the config {file}: {error.strerror}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{file} must be a mapping with the keys 'cohorts' and 'studies'")
    return content


def _describe(fault: Mapping[str, Any], given: Any) -> str:
    """One line for a fault, located by the user's own keys rather than by the names of union members."""
    keys = []
    for key in fault["loc"]:
        if (isinstance(given, dict) and key in given) or (isinstance(given, list) and isinstance(key, int)):
            given = given[key]
            keys.append(str(key))
    if fault["type"] == "missing":
        keys.append(str(fault["loc"][-1]))
    message = {
        "extra_forbidden": "unknown key",
        "missing": "this key is required",
        "union_tag_not_found": "the key 'kind' is required: classification, nosology or simulation",
        "string_pattern_mismatch": "a name may hold only letters, digits, '_', '.' and '-'",
        "value_error": fault["msg"].removeprefix("Value error, "),
    }.get(fault["type"], f"{fault['msg']}, not {fault['input']!r}"[:300])
    return f"{'.'.join(keys)}: {message}" if keys else message
