"""Made-up projects of any size and shape for the status page, and a browser to open it in."""

import os
import random
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from copilot.project.declarations import File, Vertex
from copilot.project.survey import Sorry, Survey, reachable
from copilot.results import Refutation, Result
from copilot.text import Document

WORDS = (
    "bounded compact continuous convergent dense injective measurable monotone integrable "
    "closure preimage kernel quotient restriction subsequence"
).split()
SHAPES = {
    "wide": lambda n, random_: [0][:n],
    "deep": lambda n, random_: [n - 1][:n],
    "loose": lambda n, random_: [],
    "tangled": lambda n, random_: random_.sample(range(n), min(n, random_.randint(1, 5))),
    "local": lambda n, random_: {
        n - 1 - min(n - 1, int(random_.expovariate(1 / random_.choice([5, 5, 5, 80]))))
        for _ in range(min(n, random_.randint(0, 3)))
    },
}
FALSE = Result(refutation=Refutation({"n": "0"}, theorem=True))
RESULTS = [Result(remark="no proof was found")] * 5 + [Result("simp"), Result("grind", ("gap",))]


def made_up(shape, count, modules, seed=0):
    """A survey and its results. The sorries at one and at two thirds of the way are false."""
    random_, root = random.Random(seed), Path("analysis").resolve()
    files, owners, uses, results = {}, {}, {}, {}
    for n in range(count):
        number = n * modules // count
        module = f"Analysis.{WORDS[number % len(WORDS)].title()}.Part{number}"
        path = root / f"{module.replace('.', '/')}.lean"
        file = files.setdefault(module, File(path, module, Document("")))
        name = (
            f"Analysis.Functional.{'_of_'.join(random_.sample(WORDS, random_.randint(1, 4)))}_{n}"
        )
        start = len(file.document.text)
        file.document = Document(f"{file.document.text}theorem {name} (n : Nat) : P n := sorry\n")
        vertex = Vertex(name, start, len(file.document.text))
        file.vertices.append(vertex)
        earlier = list(owners)
        owners[vertex], uses[vertex] = file, tuple(earlier[u] for u in SHAPES[shape](n, random_))
        false = n in (count // 3, 2 * count // 3)
        if false or not uses[vertex] or random_.random() < 0.3:
            vertex.sorries.append((start, start + 1))
            sorry = Sorry(file, start, start + 1, vertex, (), True)
            results[sorry] = FALSE if false else random_.choice(RESULTS)
    unfinished = frozenset(v for v in owners if any(u.sorries for u in reachable([v], uses.get)))
    asked = tuple(files.values())
    return Survey(root, asked, tuple(results), owners, uses, unfinished, {}, {}), results


@contextmanager
def chromium():
    if not shutil.which("chromium"):
        apt = [*([] if os.geteuid() == 0 else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive"]
        subprocess.run([*apt, "apt-get", "update", "-qq"], check=True)
        packages = ["--no-install-recommends", "chromium", "fonts-dejavu-core"]
        subprocess.run([*apt, "apt-get", "install", "-y", "-qq", *packages], check=True)
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=offline,
            ignore_default_args=["--hide-scrollbars"],
        )
