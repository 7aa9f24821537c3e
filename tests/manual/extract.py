"""Writes the code of the README and the manual as programs, and prints their file names.

Usage: extract.py SOURCE_FOLDER OUTPUT_FOLDER
"""

import re
import sys
from pathlib import Path

PIECE = re.compile(r"^<!-- test( with MPI)?:(.*?)-->|^```(cpp|c|fortran|python)\n(.*?)^```", re.M | re.S)
ENDINGS = {"cpp": "cpp", "c": "c", "fortran": "f90", "python": "py"}
NEEDS = {
    "hp::gemm": "HALOPORT_TEST_BLAS",
    "_hdf5(": "HALOPORT_TEST_HDF5",
    "hp::Series": "HALOPORT_TEST_HDF5",
    "test with MPI": "HALOPORT_MPI",
}


def pieces(page):
    text = page.read_text()
    for match in PIECE.finditer(text):
        group = 4 if match[3] else 2
        line = text.count("\n", 0, match.start(group)) + 1
        yield match[3] or "cpp", match[group], f'#line {line} "{page}"\n'


def as_function(page, blocks):
    """Each block opens a scope inside the one before, so that it can use or hide its names."""
    body = "".join("{\n" + place + re.sub(r"(?m)^#include.*", "", code) + "\n" for code, place in blocks)
    needs = " && ".join(["1"] + [flag for word, flag in NEEDS.items() if word in page.read_text()])
    done = f'if (world.rank() == 0) std::puts("ran {page.name}");'
    return f"#if {needs}\n{body}{'}' * len(blocks)}\n{done}\n#endif\n"


def programs(source):
    fragments = ""
    for page in [source / "README.md", *sorted(source.glob("docs/*.md"))]:
        found = list(pieces(page))
        for number, (language, code, _) in enumerate(found):
            if language != "cpp":
                yield f"manual_{page.stem}_{number}.{ENDINGS[language]}", code
        blocks = [(code, place) for language, code, place in found if language == "cpp"]
        if any("int main(" in code for code, _ in blocks):
            yield f"manual_{page.stem}.cpp", "".join(place + code for code, place in blocks)
        elif blocks:
            fragments += as_function(page, blocks)
    yield (
        "manual_fragments.cpp",
        (Path(__file__).parent / "fragments.cpp.in").read_text().replace("@PAGES@", fragments),
    )


if __name__ == "__main__":
    for name, code in programs(Path(sys.argv[1])):
        path = Path(sys.argv[2]) / name
        if not path.exists() or path.read_text() != code:
            path.write_text(code)
        print(name, end=";")
