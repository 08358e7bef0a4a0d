"""The JSON Schema Test Suite, token by token under the masks of a real vocabulary."""

import functools
import json
from pathlib import Path

import models
import pytest

import guideway

pytestmark = models.needs_data

SUITE = Path(models.DATA or "", "json-schema-test-suite")
DRAFTS = {
    "draft4": "http://json-schema.org/draft-04/schema#",
    "draft6": "http://json-schema.org/draft-06/schema#",
    "draft7": "http://json-schema.org/draft-07/schema#",
    "draft2019-09": "https://json-schema.org/draft/2019-09/schema",
    "draft2020-12": "https://json-schema.org/draft/2020-12/schema",
}


@functools.cache
def remote_documents():
    folder = SUITE / "remotes"
    return {
        f"http://localhost:1234/{path.relative_to(folder).as_posix()}": path.read_text("utf-8")
        for path in folder.rglob("*.json")
    }


def plain_integers(value):
    """The same value with 1.0 written as 1, the only spelling generated for an integer."""
    if isinstance(value, dict):
        return {key: plain_integers(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(plain_integers, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def is_generated(model, constraint, value):
    tokens = [*model.encode(json.dumps(value, ensure_ascii=False)), model.stop]
    return model.follows(guideway.Matcher(constraint), tokens)


def mistakes(model, schema, tests):
    options = {"key_order": "any", "assert_formats": False, "documents": remote_documents()}
    options["close_objects"] = False
    try:
        constraint = model.compiler.json_schema(schema, **options)
    except guideway.Error as error:
        is_empty = error.code == "unsatisfiable" and not any(test["valid"] for test in tests)
        needs_metaschema = error.code == "unsupported" and "json-schema.org" in error.message
        if not is_empty and not needs_metaschema:  # No metaschema is built in.
            yield f"refused: {error}"
        return
    for test in tests:
        spellings = [test["data"], plain_integers(test["data"])]
        if not test["valid"] and is_generated(model, constraint, spellings[0]):
            yield f"invalid, and accepted: {test['description']}"
        if test["valid"] and not any(is_generated(model, constraint, each) for each in spellings):
            yield f"valid, and refused: {test['description']}"


@pytest.mark.parametrize("draft", DRAFTS)
def test_masks_offer_the_valid_instances_and_no_others(draft):
    model, found, count = models.real("llama3"), [], 0
    for path in sorted((SUITE / draft).glob("*.json")):
        for group in json.loads(path.read_text("utf-8")):
            schema, tests = group["schema"], group["tests"]
            if isinstance(schema, dict):
                schema = {"$schema": DRAFTS[draft]} | schema
            name = f"{path.stem}: {group['description']}"
            found += [f"{name}: {mistake}" for mistake in mistakes(model, schema, tests)]
            count += len(tests)
    assert count > 500
    assert found == []
