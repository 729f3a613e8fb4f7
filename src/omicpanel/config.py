"""Check a config, from a file or from keyword arguments, and turn it into settings."""

import functools
import json
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any, TypeVar

import jsonschema
import yaml

from omicpanel.errors import InputError, suggest
from omicpanel.methods.registry import METHODS
from omicpanel.packaged import workflow_root
from omicpanel.settings import (
    Analysis,
    FeatureSettings,
    FilterSettings,
    FoldSettings,
    GroupSettings,
    Settings,
    Source,
    TuningSettings,
    is_list_file,
)

Schema = dict[str, Any]
T = TypeVar("T")


def parse_config(config: object) -> dict[str, Analysis]:
    """The analyses of a config, by name."""
    analyses = {}
    for name, entry in checked(config, config_schema())["analyses"].items():
        source, settings = _pick(Source, entry), _settings(entry)
        analyses[name] = _pick(Analysis, entry, source=source, settings=settings)
    return analyses


def parse_settings(options: Mapping[str, object]) -> Settings:
    """Settings from the keys of an analysis, less those that name files, columns and jobs."""
    keys = dict(config_schema()["properties"]["analyses"]["additionalProperties"]["properties"])
    for name in [*(field.name for field in fields(Source)), "repeats_per_job"]:
        del keys[name]
    given = {key: value for key, value in options.items() if value is not None}
    return _settings(checked(given, closed(keys)))


def closed(properties: Mapping[str, Schema]) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


@functools.cache
def config_schema() -> Schema:
    """The shipped schema, completed with the registered methods and their parameters."""
    path = workflow_root() / "workflow" / "schemas" / "config.schema.yaml"
    schema: Schema = yaml.safe_load(path.read_text(encoding="utf-8"))
    keys = schema["properties"]["analyses"]["additionalProperties"]["properties"]
    keys["methods"]["items"]["enum"] = [*METHODS, "all"]
    keys["parameters"] |= closed({name: closed(m.schemas()) for name, m in METHODS.items()})
    return schema


def checked(value: object, schema: Schema, *, partial: bool = False) -> Any:
    """The value with each part in the type that the schema names, or an error that says why not.

    In a `partial` config, an analysis may still lack keys that it needs.
    """
    plain = json.loads(json.dumps(value, default=_plain))
    tidy = _tidy(plain, schema, ())
    errors = jsonschema.Draft202012Validator(schema).iter_errors(tidy)
    error = jsonschema.exceptions.best_match(
        error for error in errors if not (partial and error.validator == "required" and error.path)
    )
    if error is None:
        return tidy
    message = f"{error.message}."
    if error.validator == "enum":
        known = suggest(str(error.instance), error.validator_value)
        message = f"'{error.instance}' is not known. {known}"
    elif error.validator == "pattern":
        message = f"the name '{error.instance}' may hold only letters, digits, '_', '-' and '.'."
    raise InputError(f"{_place(tuple(map(str, error.absolute_path)))}: {message}")


def map_paths(value: Any, change: Callable[[str], str], schema: Schema | None = None) -> Any:
    """A checked config, with `change` applied to each path of a file."""
    schema = config_schema() if schema is None else schema
    if isinstance(value, dict):
        known, other = schema.get("properties", {}), schema["additionalProperties"]
        return {key: map_paths(part, change, known.get(key, other)) for key, part in value.items()}
    if isinstance(value, list):
        return [map_paths(part, change, schema["items"]) for part in value]
    form = schema.get("format") if value else None
    return (
        change(value)
        if form == "path" or (form == "name-or-path" and is_list_file(value))
        else value
    )


def _plain(value: Any) -> object:
    """NumPy values, ranges, sets and paths, as JSON has them."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range | set | frozenset):
        return sorted(value)
    return dict(value) if isinstance(value, Mapping) else str(value)


def _place(path: tuple[str, ...]) -> str:
    return f"In the setting {'.'.join(path)}" if path else "In the settings"


def _tidy(value: Any, schema: Schema, path: tuple[str, ...]) -> Any:
    """Undo what YAML and typists do to a value: `1e-3` as text, `yes` as true, `Lasso`, `a,b`."""
    types = schema.get("type", [])
    types = [types] if isinstance(types, str) else types
    if "object" in types and isinstance(value, dict | None):
        return _tidy_keys(value or {}, schema, path)
    if "array" in types:
        if isinstance(value, str):
            value = [item for item in re.split(r"\s*,\s*", value.strip()) if item]
        items = value if isinstance(value, list) else [] if value is None else [value]
        return [_tidy(item, schema["items"], path) for item in items]
    if isinstance(value, str):
        value = value.strip()
        if "null" in types and value.lower() in {"", "null", "~"}:
            return None
        if "number" in types or "integer" in types:
            if "null" in types and value.lower() in {"none", "off", "all"}:
                return None
            with suppress(ValueError):
                value = float(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if "integer" in types and isinstance(value, float) and value.is_integer():
        return int(value)
    if types and types[0] == "string" and isinstance(value, int | float):
        value = ("no", "yes")[value] if isinstance(value, bool) else str(value)
    if "enum" in schema and isinstance(value, str):
        spelled = {_bare(option): option for option in schema["enum"]}
        if "yes" in spelled:
            spelled |= {"true": "yes", "on": "yes", "false": "no", "off": "no"}
        return spelled.get(_bare(value), value)
    return value


def _tidy_keys(entries: dict[str, Any], schema: Schema, path: tuple[str, ...]) -> dict[str, Any]:
    if "properties" not in schema:
        inner = schema["additionalProperties"]
        return {key: _tidy(value, inner, (*path, key)) for key, value in entries.items()}
    known, tidy = {_bare(key): key for key in schema["properties"]}, {}
    for key, value in entries.items():
        if (name := known.get(_bare(key))) is None:
            hint = suggest(key, known.values()) if known else "It takes none."
            raise InputError(f"{_place(path)}: there is no key '{key}'. {hint}")
        if name in tidy:
            raise InputError(f"{_place(path)}: the key '{name}' is given twice.")
        tidy[name] = _tidy(value, schema["properties"][name], (*path, name))
    return tidy


def _bare(word: str) -> str:
    return re.sub(r"[\s_-]", "", word.lower())


def _pick(kind: type[T], entry: Mapping[str, Any], **parts: object) -> T:
    names = {field.name for field in fields(kind)}  # type: ignore[arg-type]
    return kind(**{key: value for key, value in entry.items() if key in names} | parts)


def _settings(entry: Mapping[str, Any]) -> Settings:
    named = entry.get("methods", Settings.methods)
    methods = [method for name in named for method in (METHODS if name == "all" else [name])]
    groups = GroupSettings(**entry.get("groups", {}))
    if groups.gmt and "kind" not in entry["groups"]:
        groups = replace(groups, kind="gmt")
    if (groups.kind == "gmt") != bool(groups.gmt):
        raise InputError("In the setting groups: the kind 'gmt' and a gmt file go together.")
    return _pick(
        Settings,
        entry,
        methods=tuple(dict.fromkeys(methods)),
        folds=_pick(FoldSettings, entry),
        filter=FilterSettings(**entry.get("filter", {})),
        features=FeatureSettings(**entry.get("features", {})),
        groups=groups,
        tuning=TuningSettings(**entry.get("tuning", {})),
    )
