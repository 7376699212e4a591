"""The JSON Schema takes what the loader takes, and the docs mention all its keys and words."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft7Validator
from program import ROOT, ProgramTest


def parts_of(part: Any, path: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object in the schema, under the keys that lead to it."""
    if isinstance(part, dict):
        yield path.removeprefix("/definitions/"), part
    if isinstance(part, dict | list):
        for key, inner in part.items() if isinstance(part, dict) else enumerate(part):
            yield from parts_of(inner, f"{path}/{key}")


def tables_in(part: dict[str, Any], toml: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each table of fixed keys, with TOML in which a % stands for the table."""
    if part.get("additionalProperties") is False:
        yield toml, part["properties"]
    inner = [(value, f"{{ {key} = % }}") for key, value in part.get("properties", {}).items()]
    inner += [(option, "%") for option in part.get("anyOf", [])]
    inner += [(part.get("additionalProperties"), "{ a = % }"), (part.get("items"), "[%]")]
    for value, text in inner:
        if isinstance(value, dict):
            yield from tables_in(value, toml.replace("%", text))


class Schema(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.schema = json.loads(self.droves("schema")[0])
        self.parts = dict(parts_of(self.schema))

    def faults(self, text: str) -> list[str]:
        errors = Draft7Validator(self.schema).iter_errors(tomllib.loads(text))
        return [f"{'.'.join(map(str, error.path))}: {error.message}" for error in errors]

    def test_it_is_valid_and_every_key_is_described(self) -> None:
        Draft7Validator.check_schema(self.schema)
        for name, table in self.parts.items():
            # A symbol of the terrain may have keys of its own.
            if "properties" in table and "/symbols/" not in name:
                self.assertIs(table["additionalProperties"], False, name)
            for key, part in table.get("properties", {}).items():
                self.assertTrue(part.get("description"), f"{name}.{key}")

    def test_editors_can_show_each_description(self) -> None:
        # Draft 7 ignores whatever stands beside a $ref, and Taplo times out on allOf.
        for path, part in self.parts.items():
            self.assertNotIn("allOf", part, path)
            if "$ref" in part:
                self.assertEqual(list(part), ["$ref"], path)
                self.assertIn(part["$ref"].removeprefix("#/definitions/"), self.parts)

    def test_the_loader_knows_the_same_keys_in_each_table(self) -> None:
        # The loader suggests a key for its upper-case form only in a table that allows it.
        tables = [
            *tables_in(self.parts["kind"], "kinds.a = %"),
            *tables_in(self.parts["statement"], "kinds.a.rules = [{ do = [%] }]"),
        ]
        for key, part in self.schema["properties"].items():
            tables += tables_in(part, f"{key} = %")
        self.assertGreater(len(tables), 30)
        self.write("map.toml", "terrain.generate = {}\nkinds.a = {}")
        self.droves("map map.toml --png map.png")
        for toml, keys in tables:
            with self.subTest(toml):
                entries = [f"{key.upper()} = 1" for key in keys]
                # What the loader needs before it looks at the other keys.
                if "rings" in keys:
                    entries.append("rings = 1")
                if "adverts" in toml:
                    entries = [*entries[2:], "for = 'a'", "within = 1"]
                text = toml.replace("%", "{ " + ", ".join(entries) + " }")
                if "place" in toml:
                    text += "\nterrain.generate = {}"
                if "director" in toml:
                    text += "\nworld.vars.a = 0"
                text = text.replace("{ legend", "{ colors = 'map.png', legend")
                self.write("keys.toml", text)
                said = self.droves("check keys.toml", code=2)[1]
                for key in (entry.split()[0] for entry in entries if entry[0].isupper()):
                    self.assertRegex(said, f"unknown key '{key}'.*'{key.lower()}'")

    def test_the_docs_mention_every_key_and_every_choice(self) -> None:
        pages = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
        code = " ".join(re.findall(r"(?s)```toml\n.*?```|`[^`\n]+`", pages))
        names = {
            str(name)
            for part in self.parts.values()
            for name in (*part.get("properties", ()), *part.get("enum", ()))
        }
        self.assertEqual(names - set(re.findall(r"\w+", code)), set())

    def test_it_takes_every_built_in_scenario_and_every_example_in_the_docs(self) -> None:
        texts = [path.read_text(encoding="utf-8") for path in (ROOT / "configs").rglob("*.toml")]
        self.assertGreater(len(texts), 10)
        for page in (ROOT / "docs").glob("*.md"):
            texts += re.findall(r"(?ms)^```toml\n(.*?)^```$", page.read_text(encoding="utf-8"))
        for text in texts:
            is_agent_file = "kind" in tomllib.loads(text)
            is_wrong_on_purpose = text.startswith("# slip.toml")
            found = self.faults(text)
            self.assertEqual(bool(found), is_agent_file or is_wrong_on_purpose, (found, text[:200]))

    def test_it_takes_random_scenarios(self) -> None:
        for seed in range(1, 13):
            text = self.droves(f"selftest --show --seed {seed}")[0]
            self.assertEqual(self.faults(text), [], seed)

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
            self.assertNotEqual(self.faults(text), [], text)
            self.write("bad.toml", text)
            self.droves("check bad.toml", code=2)
