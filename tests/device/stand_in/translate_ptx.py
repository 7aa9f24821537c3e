"""Turns the PTX that ships into C++ that runs one thread. It stops at any instruction that it does not know.

Usage: translate_ptx.py KERNELS.ptx OUTPUT.cpp
"""

import re
import sys
from pathlib import Path

TYPES = {"pred": "bool", "f32": "float", "f64": "double"} | {
    f"{kind}{bits}": f"std::{'int' if kind == 's' else 'uint'}{bits}_t"
    for kind in "sub"
    for bits in (8, 16, 32, 64)
}
OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%", "and": "&", "or": "|", "xor": "^"}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
SPECIAL = {"%tid.x": "thread.number", "%ctaid.x": "thread.block"}


class Translator:
    def __init__(self):
        self.registers, self.parameters, self.shared, self.barriers = {}, [], {}, 0

    def register(self, name):
        return f"thread.registers[{self.registers.setdefault(name, len(self.registers))}]"

    def value(self, operand, kind):
        if operand in SPECIAL:
            bits = SPECIAL[operand]
        elif operand.startswith("%"):
            bits = self.register(operand)
        elif operand in self.shared:
            bits = "0"
        else:
            bits = f"{int(re.sub('^0[fd]', '0x', operand), 0) % 2**64}ULL"
        return f"as<{TYPES[kind]}>({bits})"

    def put(self, target, kind, expression):
        return f"{self.register(target)} = bits_of(static_cast<{TYPES[kind]}>({expression}));"

    def access(self, name, modes, kind, operands):
        registers, address = operands if name == "ld" else operands[::-1]
        base, _, offset = address.strip("[]").partition("+")
        if "param" in modes:
            return self.put(
                registers, kind, f"as<{TYPES[kind]}>(thread.parameters[{self.parameters.index(base)}])"
            )
        registers, size = re.findall(r"[%\w]+", registers), int(kind[1:]) // 8
        (space,) = {"global", "shared"} & {*modes}
        where = f"{self.value(base, 'u64')} + {int(offset or 0) % 2**64}ULL"
        text = f"std::byte* const at = in_{space}(thread, {where}, {size * len(registers)});"
        for number, each in enumerate(registers):
            if name == "ld":
                text += self.put(each, kind, f"load<{TYPES[kind]}>(at + {number * size})")
            else:
                text += f"store(at + {number * size}, {self.value(each, kind)});"
        return text

    def computed(self, name, modes, kind, operands):
        """The type and the value of an instruction's result."""
        # Signed integers wrap round as unsigned ones do.
        wraps = name in ("add", "sub", "mul", "mad", "neg") and kind[0] == "s" and "wide" not in modes
        kind = "u" + kind[1:] if wraps else kind
        a, b, c = [*(self.value(each, kind) for each in operands), "", ""][:3]
        if kind[0] == "f" and name in OPERATORS and "rn" not in modes:
            raise ValueError("without .rn, the driver may fuse a product with a sum")
        if name == "setp":
            return "pred", f"std::isunordered({a}, {b})" if modes == [
                "nan"
            ] else f"{a} {COMPARISONS[modes[0]]} {b}"
        if name == "mul" and modes == ["wide"]:
            return kind[0] + "64", f"{TYPES[kind[0] + '64']}{{{a}}} * {b}"
        if name in ("shl", "shr") and kind[0] != "s":
            distance = self.value(operands[1], "u32")
            return kind, f"{distance} >= {kind[1:]} ? 0 : {a} {'<<' if name == 'shl' else '>>'} {distance}"
        if name == "shf" and modes == ["l", "wrap"]:
            return kind, f"(std::uint64_t{{{b}}} << 32 | {a}) << ({c} & 31) >> 32"
        if name == "cvt" and kind[0] + modes[-1][0] in ("ff", "ss", "uu"):
            return modes[-1], a
        if name in OPERATORS and {*modes} <= {"lo", "rn"}:
            return kind, f"{a} {OPERATORS[name]} {b}"
        if name == "mad" and modes == ["lo"]:
            return kind, f"{a} * {b} + {c}"
        if name == "selp":
            return kind, f"{self.value(operands[2], 'pred')} ? {a} : {b}"
        return kind, {"mov": a, "cvta": a, "neg": f"-{a}"}[name]

    def instruction(self, opcode, operands):
        name, *modes = opcode.split(".")
        if name == "bra":
            return f"goto {operands[0].lstrip('$')};"
        if name == "ret":
            return "return 0;"
        if opcode == "bar.sync":
            self.barriers += 1
            return f"return {self.barriers}; }} barrier_{self.barriers}: {{"
        kind = modes.pop()
        if name in ("ld", "st"):
            return self.access(name, modes, kind, operands)
        return self.put(operands[0], *self.computed(name, modes, kind, operands[1:]))

    def line(self, text):
        if found := re.match(r"\.param \S+ (\w+)", text):
            self.parameters.append(found[1])
        elif found := re.match(r"\.shared .* (\w+)\[(\d+)\]", text):
            self.shared[found[1]] = int(found[2])
        elif text.endswith(":"):
            return text.lstrip("$") + ";"
        elif text.endswith(";") and not text.startswith("."):
            negated, guard, opcode, rest = re.fullmatch(r"(?:@(!?)(\S+) )?\s*([\w.]+)\s*(.*);", text).groups()
            body = self.instruction(opcode, [each.strip() for each in re.findall(r"\s*\{.*?\}|[^,]+", rest)])
            return (f"if ({negated}{self.value(guard, 'pred')}) " if guard else "") + f"{{ {body} }}"
        return ""


def main(source, output):
    ptx, translator = Path(source).read_text(), Translator()
    body = "\n".join(
        filter(None, (translator.line(line.split("//")[0].strip()) for line in ptx.splitlines()))
    )
    resumes = "".join(f"if (barrier == {n}) goto barrier_{n};\n" for n in range(1, translator.barriers + 1))
    (shared_bytes,) = translator.shared.values()
    Path(output).write_text(
        f'#include "device/stand_in/thread.hpp"\n\nnamespace stand_in {{\n'
        f'const Program program{{R"ptx({ptx})ptx", {len(translator.registers)}, {shared_bytes}}};\n'
        f"int run_thread(Thread& thread, int barrier) {{\n{resumes}{body}\nreturn 0;\n}}\n}}\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
