"""Runs the scenarios and commands of the README and docs/, and follows their links.

Each page has a folder of its own, and its commands run there in order. One must exit with 0, or as
its `# exits N` says. A long one is cut short; any other must print what a console block shows.
"""

import json
import re
import shlex
import shutil
import subprocess
import unittest
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pictures import Picture
from program import PROGRAM, ROOT, ProgramTest
from screen import Display, Window
from test_tutorial import BLOCK, FOLLOWED, pattern_of

PAGES = {page.name: page for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}

# Code in other languages. python_manual runs the first, and capi_hosts programs like the rest.
OTHER_CODE = {
    "python.md": {"python"},
    "library.md": {"c", "cpp", "cmake"},
    "engines.md": {"csharp", "js"},
    "godot.md": {"gdscript"},
}

# The blocks of these pages are parts of one scenario, which begins with what the page leaves out.
JOINED = {
    "language.md": "",
    "events.md": "",
    "lab.md": "extends = 'desert'",
    "director.md": """kinds.guard = { vars.skill = 1, links.camp.of = 'camp' }
        kinds.camp.start = 2
        kinds.camp.vars = { remoteness = 0, fertility = 1, sickness = 0 }
        kinds.camp.links.guards.from = 'guard.camp'""",
}

# Commands that no test can run. What they name in the checkout must exist.
NOT_RUN = (
    r"(sudo )?(apt-get|pip|cmake) ",  # They install or build.
    r"(cc|mcs|godot|LD_LIBRARY_PATH=build mono|ffmpeg) ",  # Others' programs.
    r"(python3 )?(scripts|bench|\.ci)/",  # The tests themselves, studies and benchmarks.
    r"build[\w-]*/",  # What a build has just made.
)
# Cut short, this would fail. docs_frontier runs it.
RUN_IN_FULL = "droves tune lean.toml"
# The command is run without its launcher, and on the host in place of a GPU.
CALL = re.compile(r"(?:(?:mpirun|compute-sanitizer) .*?)?(?<!\S)(?:scripts/|build/)?droves (.*)")

# The most that a flag may ask for. It is added where the default is more.
STUDY = {"--days": 2, "--seeds": 2}
MOST: dict[str, dict[str, int]] = {
    "run": {"--days": 2},
    "compare": {"--days": 2},
    "render": {"--days": 1},
    "view": {"--ticks": 2},
    "test": {"--days": 30, "--seeds": 10},
    "sweep": STUDY,
    "stress": STUDY,
    "tune": STUDY,
    "generate": {"--sections": 4},
    "selftest": {"--random": 1, "--ticks": 2, "--built-in-ticks": 0},
    "bench": {"--sizes": 100, "--ticks": 2, "--warmup": 0},
}
MOST_IF_GIVEN = dict.fromkeys(("--days", "--ticks", "--sobol", "--lhs", "--count", "--worlds"), 2)
LENGTHS = {"--days", "--ticks"}


def text_of(page: str) -> str:
    return PAGES[page].read_text(encoding="utf-8")


def prose_of(page: Path) -> str:
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def blocks_of(page: str, language: str) -> list[str]:
    return [block for name, block in BLOCK.findall(text_of(page)) if name == language]


def scenarios_of(page: str) -> list[str]:
    blocks = blocks_of(page, "toml")
    if page not in JOINED:
        return blocks
    whole = [block for block in blocks if block.startswith("extends")]
    return [*whole, "\n".join([JOINED[page], *(block for block in blocks if block not in whole)])]


def commands_of(page: str) -> Iterator[tuple[str, str | None]]:
    """Each command, and what the page shows that it prints."""
    for language, block in BLOCK.findall(text_of(page)):
        if language == "console":
            for step in re.split(r"(?m)^\$ ", block)[1:]:
                command, _, shown = step.partition("\n")
                yield command, shown
        elif language == "sh":
            for line in block.replace("\\\n", "").splitlines():
                if line and not line.startswith("#"):
                    yield from ((command, None) for command in line.split(" && "))


def shortened(words: list[str]) -> list[str]:
    if words[0] == "run" and "--save" in words:  # Later commands name its agents.
        return words
    words = list(words)
    limits = MOST.get(words[0], {})
    if words[0] == "bench" and "--set" in words:  # A named scenario has its own size.
        limits = {flag: most for flag, most in limits.items() if flag != "--sizes"}
    for flag, most in (MOST_IF_GIVEN | limits).items():
        if flag in words:
            at = words.index(flag) + 1
            words[at] = ",".join(str(min(most, int(one))) for one in words[at].split(","))
        elif flag in limits and not (flag in LENGTHS and LENGTHS.intersection(words)):
            words += [flag, str(most)]
    if words[0] == "render" and "--every" in words:  # Few frames.
        words[words.index("--every") + 1] = "100"
    return words


@cache
def help_of(*command: str) -> str:
    return subprocess.check_output([PROGRAM, *command, "--help"], encoding="utf-8")


@cache
def build_files() -> str:
    files = [
        ROOT / "CMakeLists.txt",
        *ROOT.glob("*/CMakeLists.txt"),
        *ROOT.glob("*/*/CMakeLists.txt"),
    ]
    return "".join(file.read_text(encoding="utf-8") for file in files)


class Scenarios(ProgramTest):
    def test_each_runs(self) -> None:
        for name in ("height.png", "paint.png"):
            (self.folder / name).write_bytes(Picture(256, [b"\x70\xb0\x40" * 256] * 256).png())
        shutil.copytree(ROOT / "tests/cli/data/editors", self.folder, dirs_exist_ok=True)
        for page in sorted(PAGES.keys() - {*FOLLOWED, "generations.md"}):
            for text in scenarios_of(page):
                with self.subTest(page=page, text=text):
                    self.write("a.toml", text)
                    self.droves("run a.toml --ticks 5 --strict --threads 1")

    def test_the_agent_file_fits_the_languages_hares(self) -> None:
        (agent,) = blocks_of("generations.md", "toml")
        self.write("agent.toml", agent)
        self.write("a.toml", scenarios_of("language.md")[-1])
        self.droves("run a.toml --ticks 0 --from-agent agent.toml --copies 2 --dump hare=a.csv")
        hares = [(row["dna"], row["pace"]) for row in self.rows("a.csv")]
        self.assertEqual(hares, [("GGCCAATA", "1.15")] * 2)

    def test_the_table_fits_the_people_with_trades(self) -> None:
        (table,) = blocks_of("events.md", "csv")
        self.write("people.csv", table)
        self.write("a.toml", blocks_of("things.md", "toml")[0])
        more = "kinds.person = { start.file = 'people.csv', dna.length = 4 }"
        self.write("b.toml", f"extends = 'a.toml'\n{more}")
        self.droves("run b.toml --ticks 0 --dump person=a.csv")
        people = [(row["x"], row["job"], row["dna"]) for row in self.rows("a.csv")]
        self.assertEqual(people, [("10", "farmer", "ACGT"), ("40", "wood cutter", "AAAA")])


class Commands(ProgramTest):
    def test_each_runs_or_names_what_exists(self) -> None:
        top = self.folder
        for page in sorted(PAGES.keys() - FOLLOWED):
            self.folder = top / page
            self.folder.mkdir()
            for command, shown in commands_of(page):
                with self.subTest(page=page, command=command):
                    self.follow(command, shown)

    def test_those_in_the_prose_name_what_exists(self) -> None:
        for page in PAGES.values():
            for span in re.findall(r"`([^`]+)`", prose_of(page)):
                with self.subTest(page=page.name, span=span):
                    self.assert_names_exist(" ".join(span.split()))

    def test_no_block_is_of_another_sort(self) -> None:
        for page in PAGES:
            known = {"toml", "sh", "console", "text", *OTHER_CODE.get(page, ())}
            known |= {"csv"} if page == "events.md" else set()
            blocks = BLOCK.findall(text_of(page))
            self.assertLessEqual({language for language, _ in blocks}, known, page)
            self.assertEqual(text_of(page).count("```"), 2 * len(blocks), page)

    def follow(self, command: str, shown: str | None) -> None:
        if command.startswith(RUN_IN_FULL):
            return
        if call := CALL.match(command):
            code = re.search(r"# exits (\d+)", command)
            self.call(shlex.split(call[1], comments=True), int(code[1]) if code else 0, shown)
        elif command.startswith("cat "):  # What a study wrote, which was cut short.
            self.assertTrue(self.read(command.split()[1]))
        else:
            self.assertRegex(command, "^(" + "|".join(NOT_RUN) + ")", "neither run nor listed")
            self.assert_names_exist(command)

    def call(self, words: list[str], code: int, shown: str | None) -> None:
        output = None
        if words[-2:-1] == [">"]:
            *words, _, output = words
        short = [re.sub(r"(^|,)cuda($|,)", r"\1cuda-on-host\2", word) for word in shortened(words)]
        draws = words[0] in ("view", "render") or "--frames" in words
        if draws and not Path(PROGRAM).with_name("droves-viewer").exists():
            self.skipTest("the viewer is not built")
        if words[0] == "view":
            return self.view(short)
        out, err = self.droves(shlex.join(short), code)
        if output:
            self.write(output, out)
        if shown is not None and short == words:
            self.assertTrue(pattern_of(shown).fullmatch(err + out), f"it prints\n{err}{out}")

    def view(self, words: list[str]) -> None:
        if not hasattr(self, "display"):
            self.display = Display(640, 480)
            self.addCleanup(self.display.close)
        variables = {"CUDA_VISIBLE_DEVICES": "", "LP_NUM_THREADS": "0"}
        window = Window(self.display, [PROGRAM, *words], self.folder, **variables)
        self.addCleanup(window.kill)
        if words[1].startswith("-"):  # It names no scenario.
            self.assertEqual(window.status()["dialog"], "picker")
            window.kill()  # It would first run every built-in scenario, for their pictures.
        else:
            window.until(lambda now: now["run"] and now["run"]["ticks"], "a tick")
            self.assertEqual(window.quit(), 0)

    def assert_names_exist(self, command: str) -> None:
        folders = "scripts|bench|examples|bindings|configs|tests|host|model|kernels|cpu_ref|\\.ci"
        for path in re.findall(rf"(?<!\S)(?:{folders})/[\w/.*-]*", command):
            self.assertTrue(any(ROOT.glob(path.rstrip("/"))), f"there is no {path}")
        presets = json.loads((ROOT / "CMakePresets.json").read_bytes())["configurePresets"]
        for name in re.findall(r"--preset ([a-z-]+)", command):
            self.assertIn(name, [preset["name"] for preset in presets])
        for names in re.findall(r"--target ((?: ?\w[\w-]*)+)", command):
            for name in names.split():
                made = rf"(add_executable|add_library|add_custom_target|droves_test)\({name}\s"
                self.assertTrue(re.search(made, build_files()), f"there is no target {name}")
        for name in re.findall(r"-D(DROVES_\w+)", command):
            self.assertTrue(re.search(rf"\b{name}\b", build_files()), f"there is no option {name}")
        if (call := CALL.match(command)) and (verb := re.match("[a-z]+(?= |$)", call[1])):
            self.assertRegex(help_of(), rf"(?m)^\s+{verb[0]}\s")
            for flag in re.findall(r" (--[\w-]+)", call[1]):
                self.assertRegex(help_of(verb[0]), rf"{flag}\b")


class Links(unittest.TestCase):
    def test_each_leads_to_a_file_and_a_heading(self) -> None:
        for page in PAGES.values():
            for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
                with self.subTest(page=page.name, link=link):
                    path, _, anchor = link.partition("#")
                    file = page.parent / path if path else page
                    self.assertTrue(file.exists())
                    if anchor:
                        headings = re.findall(r"(?m)^#+ (.*)", prose_of(file).lower())
                        anchors = [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
                        self.assertIn(anchor, anchors)

    def test_the_readme_leads_to_every_page(self) -> None:
        for page in PAGES.keys() - {"README.md"}:
            self.assertTrue(f"]({PAGES[page].relative_to(ROOT)})" in text_of("README.md"), page)
