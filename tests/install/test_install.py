#!/usr/bin/env python3
"""Checks an installed copy, from outside the checkout:  test_install.py SOURCE BUILD CASE"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SKIP = 77
SOURCE, BUILD = map(Path, sys.argv[1:3])
EXAMPLES = SOURCE / "docs/examples"
STRICT = ["-Wall", "-Wextra", "-Werror"]
CUDA_FLAGS = os.environ.get("CUDA_CFLAGS", "").split()


def run(*command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, **options)
    assert done.returncode == 0, f"{command} ended with {done.returncode}:\n{done.stdout}"
    return done.stdout


def succeeds(*command):
    return subprocess.run(command, capture_output=True).returncode == 0


def skip(reason):
    print(reason)
    sys.exit(SKIP)


def prepend(variable, folder):
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


def install(build=BUILD):
    """Installs under the current folder, and points this process's search paths there."""
    stage = Path("stage").resolve()
    run("meson", "install", "-C", build, "--no-rebuild", "--destdir", stage)
    for file in stage.rglob("*.pc"):
        file.write_text(file.read_text().replace("prefix=", f"prefix={stage}", 1))
    libraries = next(stage.rglob("libnppstats.so")).parent
    prepend("PKG_CONFIG_PATH", libraries / "pkgconfig")
    prepend("LD_LIBRARY_PATH", libraries)
    for command in stage.rglob("bin/gst-nppstats"):
        prepend("PATH", command.parent)
    os.environ["GST_PLUGIN_PATH"] = str(libraries / "gstreamer-1.0")
    os.environ["GST_REGISTRY"] = str(stage / "registry.bin")
    os.environ["G_DEBUG"] = "fatal-warnings"
    return stage


def flags(*arguments):
    return run("pkg-config", *arguments).split()


def run_example(name, package, *more):
    run(
        "cc",
        *STRICT,
        "-o",
        name,
        EXAMPLES / f"{name}.c",
        *flags("--cflags", "--libs", package),
        *more,
    )
    return run(f"./{name}").splitlines()


def binaries(stage):
    files = [file for file in stage.rglob("*") if file.is_file() and not file.is_symlink()]
    return [file for file in files if file.read_bytes().startswith(b"\x7fELF")]


def dynamic_entries(binary, tag):
    return re.findall(rf"^ +{tag} +(\S+)", run("objdump", "-p", binary), re.MULTILINE)


def exports(binary):
    symbols = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", binary).split()
    return set(symbols) - {"__bss_start", "_edata", "_end"}  # the linker's own


def headers(stage):
    """Maps each pkg-config package to its headers."""
    found = {"nppstats": [*stage.rglob("nppstats/*.h")], "nppstats-npp": [*stage.rglob("npp/*.h")]}
    assert all(found.values()), found
    return found


def expect(actual, expected):
    assert actual == expected, f"\n  got      {actual}\n  expected {expected}"


def c_reads_messages():
    install()
    # White is 235 in limited range.
    expect(
        run_example("bus-messages", "gstreamer-1.0"), [f"frame {n}: mean 235.0" for n in range(3)]
    )


def c_reads_meta_from_appsink():
    install()
    expect(
        run_example("appsink-meta", "gstreamer-app-1.0"),
        [f"0:00:00.{ms:03}000000: sum {16 * 320 * 240}" for ms in (0, 40, 80)],
    )


def c_measures_host_memory():
    install()
    expect(run_example("host-memory", "nppstats"), ["mean 43.75, maximum 70, 2 pixels of 70"])


def c_measures_its_own_device_memory():
    install()
    if os.environ.get("NPPSTATS_TEST_REQUIRE_GPU") != "1":
        prepend("LD_LIBRARY_PATH", os.environ["FAKE_DRIVER"])
    # Any libcuda.so.1 will do for linking; the real one is found when the program starts.
    driver = Path(os.environ["FAKE_DRIVER"], "libcuda.so.1")
    output = run_example("device-memory", "nppstats", *CUDA_FLAGS, driver)
    expect(output, [f"sum {7 * 1920 * 1080}"])


def python_reads_a_histogram():
    python = "/usr/bin/python3"
    if not succeeds(python, "-c", "import gi; gi.require_version('Gst', '1.0')"):
        skip("needs PyGObject and GStreamer's typelib")
    install()
    # Half of the 64x48 checkerboard is red, of luma 81, and half is green, of luma 145.
    expect(
        run(python, EXAMPLES / "histogram.py").splitlines(),
        ["message: [0, 1536, 1536, 0]", "meta: [0, 1536, 1536, 0]"],
    )


def libraries_export_their_headers_and_no_more():
    stage = install()
    names = {"nppstats": r"\b(nppstats_\w+) *\(", "nppstats-npp": r"\b(npp(?!stats)\w+) *\("}
    sonames = {"nppstats": 1, "nppstats-npp": 0}
    for package, files in headers(stage).items():
        text = run("cc", "-E", *flags("--cflags", package), *CUDA_FLAGS, *files)
        library = next(stage.rglob(f"lib{package}.so"))
        expect(exports(library) ^ set(re.findall(names[package], text)), set())
        expect(dynamic_entries(library, "SONAME"), [f"lib{package}.so.{sonames[package]}"])


def plugins_export_only_their_entry_points():
    plugins = [*install().rglob("gstreamer-1.0/*.so")]
    assert plugins
    for plugin in plugins:
        name = plugin.stem.removeprefix("libgst")
        expect(exports(plugin), {f"gst_plugin_{name}_get_desc", f"gst_plugin_{name}_register"})


def nothing_links_cuda_or_the_npp_names():
    files = binaries(install())
    assert len(files) >= 2
    for file in files:
        needed = dynamic_entries(file, "NEEDED")
        expect([name for name in needed if re.match(r"lib(cuda|npp(?!stats\.so))", name)], [])


def each_header_compiles_alone_as_c_and_cpp():
    for package, files in headers(install()).items():
        options = [*STRICT, "-Wpedantic", "-fsyntax-only", *flags("--cflags", package), *CUDA_FLAGS]
        for file in files:
            for language, standard in ("c", "c11"), ("c++", "c++11"):
                source = f'#include "{file}"\nextern int not_empty;\n'
                run("cc", "-x", language, f"-std={standard}", *options, "-", input=source)


def release_tarball_installs_and_analyzes_a_video():
    if not (SOURCE / ".git").exists():
        skip("meson dist needs a git checkout")
    run("meson", "dist", "-C", BUILD, "--no-tests", "--allow-dirty", "--formats", "gztar")
    tarball = max(BUILD.glob("meson-dist/*.tar.gz"), key=os.path.getmtime)
    run("tar", "--extract", "--strip-components=1", "--one-top-level=source", "--file", tarball)
    # Unoptimised and without kernels, to build in seconds.
    run(
        "meson",
        "setup",
        "--buildtype=plain",
        "-Dcuda=disabled",
        "-Dtests=disabled",
        "build",
        "source",
    )
    run("ninja", "-C", "build")
    install("build")
    run("rm", "-r", "source", "build")

    white = "videotestsrc pattern=white num-buffers=2 ! video/x-raw,format=I420"
    pipeline = f"{white} ! nppsum ! matroskamux ! filesink location=white.mkv"
    expect(run("gst-launch-1.0", "-m", *pipeline.split()).count("y-mean=(double)235"), 3)
    if (BUILD / "tools/gst-nppstats").exists():
        # The command finds its plugin and library by itself.
        del os.environ["GST_PLUGIN_PATH"], os.environ["LD_LIBRARY_PATH"]
        expect(run("gst-nppstats", "analyze", "--frames", "white.mkv").count("y mean 235.00"), 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        globals()[sys.argv[3].replace("-", "_")]()
