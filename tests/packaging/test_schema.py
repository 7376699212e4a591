"""The JSON Schema takes what the loader takes, and has the loader's own keys and words."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft7Validator
from program import ROOT, ProgramTest

SCHEMA = json.loads((ROOT / "packaging" / "scenario.schema.json").read_text(encoding="utf-8"))


def parts_of(part: Any, path: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object in the schema, under the keys that lead to it."""
    if isinstance(part, dict):
        yield path.removeprefix("/definitions/"), part
    if isinstance(part, dict | list):
        for key, inner in part.items() if isinstance(part, dict) else enumerate(part):
            yield from parts_of(inner, f"{path}/{key}")


PARTS = dict(parts_of(SCHEMA))
# A symbol of the terrain may have keys of its own.
TABLES = {
    path: part for path, part in PARTS.items() if "properties" in part and "/symbols/" not in path
}
SOURCES = [*(ROOT / "host" / "scenario").rglob("*.cpp"), ROOT / "model" / "terrain.h"]
SOURCES += [ROOT / "host" / "terrain" / "generator.h"]
LOADER = "".join(path.read_text(encoding="utf-8") for path in SOURCES)
WORDS = r'\{(\s*"[^{}]*)\}'


def words_in(source: str) -> frozenset[str]:
    return frozenset(re.findall(r'"([^"]*)"', source))


def words_named(name: str) -> frozenset[str]:
    """Of a list in the loader's source, which may be a copy of another."""
    written, other = re.findall(rf"\b{name}(?: = {WORDS}|\([\w:]*?(\w+)\.begin)", LOADER)[0]
    return words_in(written) if written else words_named(other)


def keys_of(table: str) -> frozenset[str]:
    return frozenset(TABLES[table]["properties"])


def faults(text: str) -> list[str]:
    errors = Draft7Validator(SCHEMA).iter_errors(tomllib.loads(text))
    return [f"{'.'.join(map(str, error.path))}: {error.message}" for error in errors]


class Schema(ProgramTest):
    def test_the_program_prints_it_and_every_key_is_described(self) -> None:
        self.assertEqual(json.loads(self.droves("schema")[0]), SCHEMA)
        Draft7Validator.check_schema(SCHEMA)
        for name, table in TABLES.items():
            self.assertIs(table["additionalProperties"], False, name)
            for key, part in table["properties"].items():
                self.assertTrue(part.get("description"), f"{name}.{key}")

    def test_editors_can_show_each_description(self) -> None:
        # Draft 7 ignores whatever stands beside a $ref, and Taplo times out on allOf.
        for path, part in PARTS.items():
            self.assertNotIn("allOf", part, path)
            if "$ref" in part:
                self.assertEqual(list(part), ["$ref"], path)
                self.assertIn(part["$ref"].removeprefix("#/definitions/"), PARTS)

    def test_it_has_each_list_of_keys_that_the_loader_allows_and_no_other(self) -> None:
        allowed = {words_in(found) for found in re.findall(rf"\.allow\(\s*{WORDS}", LOADER)}
        allowed.add(words_named("kBiomeNames"))
        listed = {keys_of(name) for name in TABLES}
        # The loader checks these as parts of others.
        listed |= {keys_of("link") & {"from"}, keys_of("place_where") | {"rings"}}
        listed -= {keys_of("place_where"), keys_of("advert")}
        self.assertEqual(listed, allowed)
        self.assertEqual(keys_of("advert") ^ keys_of("action"), {"for", "within", "target", "to"})

    def test_it_has_each_choice_of_words_that_the_loader_offers(self) -> None:
        offered = set()
        for written, name in re.findall(rf'\.choice\(\s*"\w+",\s*(?:{WORDS}|(\w+))', LOADER):
            offered.add(words_in(written) if written else words_named(name))
        not_by_choice: list[set[Any]] = [{1}, {"best"}, {"dawn", "tick", "dusk"}]
        choices = {frozenset(part["enum"]) for part in PARTS.values() if "enum" in part}
        self.assertEqual(choices, offered | set(map(frozenset, not_by_choice)))

    def test_it_takes_every_built_in_scenario_and_every_example_in_the_docs(self) -> None:
        texts = [path.read_text(encoding="utf-8") for path in (ROOT / "configs").rglob("*.toml")]
        self.assertGreater(len(texts), 10)
        for page in (ROOT / "docs").glob("*.md"):
            texts += re.findall(r"(?ms)^```toml\n(.*?)^```$", page.read_text(encoding="utf-8"))
        for text in texts:
            is_agent_file = "kind" in tomllib.loads(text)
            is_wrong_on_purpose = text.startswith("# slip.toml")
            found = faults(text)
            self.assertEqual(bool(found), is_agent_file or is_wrong_on_purpose, (found, text[:200]))

    def test_it_takes_random_scenarios(self) -> None:
        for seed in range(1, 13):
            self.assertEqual(faults(self.droves(f"selftest --show --seed {seed}")[0]), [], seed)

    def test_it_refuses_what_the_loader_refuses(self) -> None:
        for text in (
            "format = 2",
            "wrold.size = 3",
            "world.size = [1, 2, 3]",
            'world.edges = "torus"',
            'world.ground = "green"',
            'world.rules = [{ on = "birth", do = "end_day()" }]',
            "world.vars.a = { slots = 2 }",
            "params.a = { value = 1, mni = 0 }",
            "kinds.a.sped = 1",
            "kinds.a.vars.b = { chance = 1 }",
            'kinds.a.rules = { do = "die()" }',
            'kinds.a.rules = [{ do = [{ wen = 1, do = "die()" }] }]',
            'kinds.a.actions.b.move = "run"',
            "kinds.a.brain.weighted = 1",
        ):
            self.assertNotEqual(faults(text), [], text)
            self.write("bad.toml", text)
            self.droves("check bad.toml", code=2)
