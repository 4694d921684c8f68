#!/usr/bin/env python3
"""test_interface.py LIBRARY CUDA_INCLUDE [FLAG...]: what is exported and declared.

CUDA_INCLUDE is the toolkit's header folder, or empty. The flags are the build's own, which may say
where NPP's headers are.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADERS = HERE.parents[1] / "include/nppstats/npp"
NAMES = (HERE / "functions.txt").read_text().split()
CONTEXT_NAMES = [name + "_Ctx" for name in NAMES if name != "nppiEvenLevelsHost_32s"]
LIBRARY, CUDA_INCLUDE, *BUILD_FLAGS = sys.argv[1:]
TOOLKIT = ["-isystem", CUDA_INCLUDE] if CUDA_INCLUDE else []
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
COMPILERS = {"c": os.environ.get("CC", "cc"), "c++": os.environ.get("CXX", "c++")}
NOT_IN_NPP_13_0 = "NPP_LIBRARY_VERSION_MISMATCH_ERROR"

# Both forms, with the parameter types of a program written before CUDA 12.4 and of one for 13.
PROGRAM = """
NppStatus measure(const Npp8u *image, const Npp16sc *signal, Npp64f *sum, Npp8u *scratch);
NppStatus measure(const Npp8u *image, const Npp16sc *signal, Npp64f *sum, Npp8u *scratch) {
  NppiSize size = {640, 480};
  NppStreamContext context;
  int old_bytes;
  size_t bytes;
  nppSetStream(nppGetStream());
  nppGetStreamContext(&context);
  nppiSumGetBufferHostSize_8u_C1R(size, &old_bytes);
  nppsNormDiffL2GetBufferSize_32f(size.width, &old_bytes);
  nppiSumGetBufferHostSize_8u_C1R_Ctx(size, &bytes, context);
  nppiAverageError_16sc_C1R_Ctx(signal, 2560, signal, 2560, size, sum, scratch, context);
  return nppiSum_8u_C1R(image, 640, size, scratch, sum);
}
"""


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def compile_source(language, source, *flags):
    command = [*COMPILERS[language].split(), *flags, "-x", language, "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False)


def abi_probe():
    """A C++ program that prints the type or value of everything that our headers share with NPP."""
    definitions = re.sub(r"/\*.*?\*/", "", (HEADERS / "nppdefs.h").read_text(), flags=re.DOTALL)
    facts = [f"typeid({name}).name()" for name in [*CONTEXT_NAMES, "nppiEvenLevelsHost_32s"]]
    statuses = re.findall(r"\bNPP_\w+", definitions)
    facts += [f"+{name}" for name in statuses if name != NOT_IN_NPP_13_0]
    for name in re.findall(r"(Npp\w+);", definitions):
        facts += [f"typeid({name}).name()", f"sizeof({name})", f"alignof({name})"]
    for body, name in re.findall(r"struct \{(.*?)\} (\w+);", definitions, re.DOTALL):
        for field in re.findall(r"(\w+)[,;]", body):
            facts += [f"offsetof({name}, {field})", f"typeid({name}().{field}).name()"]
    lines = "".join(f'std::cout << "{fact} " << {fact} << "\\n";\n' for fact in facts)
    includes = "".join(f"#include <{name}>\n" for name in ("npp.h", "iostream", "typeinfo"))
    return f"{includes}int main() {{\n{lines}}}\n"


class Interface(unittest.TestCase):
    maxDiff = None

    def need(self, language):
        if not shutil.which(COMPILERS[language].split()[0]):
            self.skipTest(f"no {language} compiler")

    def assert_compiles(self, language, source, *flags):
        result = compile_source(language, source, *flags)
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_library_exports_the_269_names_their_ctx_forms_and_nothing_else(self):
        symbols = output("nm", "--dynamic", "--defined-only", LIBRARY).splitlines()
        # Sanitizers add symbols of their own, which start with an underscore.
        exported = {name for *_, name in map(str.split, symbols) if not name.startswith("_")}
        streams = ["nppSetStream", "nppGetStream", "nppGetStreamContext"]
        self.assertEqual(len(set(NAMES)), 269)
        self.assertEqual(exported, {*NAMES, *CONTEXT_NAMES, *streams})

    def test_library_has_a_soname_and_links_nothing_of_nvidia(self):
        dynamic = output("readelf", "--dynamic", LIBRARY)
        self.assertIn("[libnppstats-npp.so.0]", dynamic)
        self.assertNotRegex(dynamic, r"\[lib(cuda|nppc|nppi|npps\.)")

    def check_program_builds(self, language, standard):
        self.need(language)
        for header in sorted(set(HEADERS.glob("*.h")) - {HEADERS / "nppdefs.h"}):
            if header.name != "nppstats-table.h":
                source = f"#include <{header.name}>\n{PROGRAM}"
                self.assert_compiles(language, source, standard, f"-I{HEADERS}", *STRICT)
        if TOOLKIT:
            # NPP's headers bring in the runtime, and programs rely on that.
            source = f"#include <npp.h>\nextern cudaError_t from_the_runtime;\n{PROGRAM}"
            self.assert_compiles(language, source, f"-I{HEADERS}", *TOOLKIT, *STRICT)

    def test_c_program_builds_with_each_header_name(self):
        self.check_program_builds("c", "-std=c99")

    def test_cpp_program_builds_with_each_header_name(self):
        self.check_program_builds("c++", "-std=c++11")

    def run_abi_probe(self, *flags):
        with tempfile.TemporaryDirectory() as folder:
            self.assert_compiles("c++", abi_probe(), *flags, "-o", f"{folder}/probe")
            return output(f"{folder}/probe").splitlines()

    def test_prototypes_types_and_statuses_are_those_of_npp_13(self):
        self.need("c++")
        flags = [*TOOLKIT, *BUILD_FLAGS]
        version = "#include <npp.h>\nstatic_assert(NPP_VER_MAJOR == 13);"
        if compile_source("c++", version, "-fsyntax-only", *flags).returncode != 0:
            self.skipTest("NPP 13's headers are not installed")
        self.assertEqual(self.run_abi_probe(f"-I{HEADERS}", *flags), self.run_abi_probe(*flags))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
