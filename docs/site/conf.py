"""Sphinx's settings for ./dev site, which builds from a copy of the README, the manual and the examples."""

import re
import shutil
from pathlib import Path
from typing import Any

project = html_title = "Haloport"
extensions = ["myst_parser"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 4
highlight_language = "none"
suppress_warnings = ["misc.highlighting_failure"]

CHECKOUT = Path(__file__).parents[2]
LANGUAGES = {".cpp": "cpp", ".hpp": "cpp", ".c": "c", ".cu": "cuda", ".f90": "fortran", ".py": "python"}
LINK = re.compile(r"\]\(((?:\.\./)?(?:examples|compat|tests|bench|cmake)\b[^)#]*)\)")


def listing(target: Path) -> str:
    """A page for a source file or a folder that the manual links to."""
    if not target.exists():
        raise FileNotFoundError(f"the manual links to {target}, which does not exist")
    text = f"---\norphan: true\n---\n# {target.relative_to(CHECKOUT)}\n"
    for path in sorted(target.rglob("*")) if target.is_dir() else [target]:
        if path.suffix in LANGUAGES or path == target:
            text += f"\n## {path.relative_to(target)}\n" * (path != target)
            text += f"\n````{LANGUAGES.get(path.suffix, 'text')}\n{path.read_text()}````\n"
    return text


def contents(readme: str) -> str:
    """The sidebar, from the README's table of pages."""
    text = ""
    for group, links in re.findall(r"(?m)^\| (\w.*?) \| (.*) \|$", readme.split("## Manual")[1]):
        pages = "\n".join(re.findall(r"\]\((docs/\w+)\.md\)", links))
        text += f"\n```{{toctree}}\n:hidden:\n:caption: {group}\n{pages}\n```\n"
    return text + "\n```{toctree}\n:hidden:\n:caption: More\nCHANGELOG\nreference\n```\n"


def copy_pages(app: Any, _config: Any) -> None:
    copy = Path(app.srcdir)
    shutil.copytree(CHECKOUT / "docs", copy / "docs", ignore=shutil.ignore_patterns("site"))
    shutil.copy(CHECKOUT / "LICENSE", copy)
    for page in [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *CHECKOUT.glob("docs/*.md")]:
        text = page.read_text()
        for link in LINK.findall(text):
            target = (page.parent / link).resolve()
            made = copy / f"{target.relative_to(CHECKOUT)}.md"
            made.parent.mkdir(parents=True, exist_ok=True)
            made.write_text(listing(target))
        is_first = page.name == "README.md"
        text = LINK.sub(r"](\1.md)", text) + (contents(text) if is_first else "")
        (copy / ("index.md" if is_first else page.relative_to(CHECKOUT))).write_text(text)
    (copy / "reference.md").write_text(
        '# Reference\n\nThe <a href="html/annotated.html">reference</a> has every class and function of C++ '
        "and C. Fortran has the names of C.\nIn Python, use `help(haloport.Halo)` and the like.\n"
    )


def setup(app: Any) -> None:
    app.config.html_extra_path = [str(CHECKOUT / "build/reference")]
    app.connect("config-inited", copy_pages)
