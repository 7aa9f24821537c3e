"""The generator refuses what it has no rule for, and follows the headers in what it has one for."""

import sys
import tempfile
import unittest
from pathlib import Path

BINDINGS = Path(__file__).resolve().parents[2] / "bindings"
sys.path.insert(0, str(BINDINGS / "generate"))

import c_api  # noqa: E402
import c_forwarders  # noqa: E402
import fortran_c_api  # noqa: E402
import python_specs  # noqa: E402
from fortran_forwarders import Forwarder  # noqa: E402


def api_with(declarations):
    with tempfile.TemporaryDirectory() as folder:
        header = Path(folder, "more.h")
        header.write_text(f"#include <haloport.h>\n{declarations}\n")
        return c_api.read(header, BINDINGS / "c/include")


class Generator(unittest.TestCase):
    def test_a_new_call_reaches_cxx_and_fortran(self):
        api = api_with(
            "haloport_status haloport_grid_width(const haloport_grid* grid, int axis, int64_t* width);"
        )
        call = api.functions["grid_width"]
        self.assertIn('store(GIVEN(grid).width(axis), width, "width")', c_forwarders.body_of(api, call))
        fortran = "\n".join(Forwarder(api, call).lines())
        self.assertIn("integer function haloport_grid_width(grid, axis, stat, errmsg)", fortran)
        self.assertIn("narrow(axis) - 1_c_int", fortran)
        self.assertIn("  integer(c_int64_t), optional :: width(*)", fortran_c_api.interface_of(api, call))

    def test_a_new_enum_reaches_python(self):
        api = api_with("typedef int haloport_fold;\nenum { HALOPORT_FOLD_NONE, HALOPORT_FOLD_AT_POLE };")
        self.assertIn('Fold: TypeAlias = Literal["none", "at_pole"]', python_specs.aliases(api))

    def test_an_unknown_type_is_refused(self):
        api = api_with("haloport_status haloport_grid_scale(haloport_grid* grid, float factor);")
        with self.assertRaisesRegex(c_api.UnknownError, '"float", the type of factor'):
            fortran_c_api.module(api)
        with self.assertRaisesRegex(c_api.UnknownError, "write its Fortran form"):
            Forwarder(api, api.functions["grid_scale"]).lines()

    def test_a_call_with_two_results_is_refused(self):
        api = api_with("haloport_status haloport_grid_both(const haloport_grid* grid, int* a, int* b);")
        with self.assertRaisesRegex(c_api.UnknownError, "write it in bindings/c"):
            c_forwarders.body_of(api, api.functions["grid_both"])


if __name__ == "__main__":
    unittest.main()
