"""The real projects: how each is built and tested, by its own instructions."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Project:
    package: str  # Debian's source package
    build: tuple[str, ...]  # commands, in which {CC}, {CXX} and {CFLAGS} stand for those variables
    test: str
    outcomes: str  # finds a `name` and a `result` for each test in the output; the name may be missing
    passed: str  # the result of a test that passes
    is_deterministic: bool  # whether the same lines run each time, so that valgrind can judge them
    threaded: str = ""  # a command that keeps threads busy in the same code
    steady: str = ""  # a pattern for the sources whose counts under that command do not depend on timing
    breakable: str = ""  # a pattern for the sources in which lines are broken, to try the selection of tests


def cmake(package: str, options: str, selection: str = "", is_deterministic: bool = True) -> Project:
    return Project(package, (f"cmake -G Ninja -S . -B built {options}", "cmake --build built"),
                   f"ctest --test-dir built -j2 {selection}",
                   r"Test +#\d+: (?P<name>\S+) \.*[ *]*(?P<result>\w+)", "Passed", is_deterministic)


def cargo(package: str, selection: str, is_deterministic: bool, test_options: str = "", steady: str = "") -> Project:
    command = "cargo test --offline --config source.crates-io.replace-with='\"debian\"' " \
              f"--config source.debian.directory='\"/usr/share/cargo/registry\"' {selection}"
    return Project(package, (f"{command} --no-run",), f"{command} --no-fail-fast {test_options}",
                   r"^test (?P<name>.*) \.\.\. (?P<result>\w+)$", "ok", is_deterministic,
                   f"{command} -- --test-threads 16" if steady else "", steady)


# libpng's and LevelDB's other tests take minutes each, and hours under valgrind.
LIBPNG_TESTS = "tests/pngvalid-standard tests/pnggetset tests/pngunknown-IDAT tests/pngunknown-discard tests/pngunknown-save"
SLOW_LEVELDB_TESTS = "^(db|autocompact|fault_injection|issue178|issue320|skiplist)_test"

PROJECTS = {
    "bzip2": Project("bzip2", ("make -j2 'CC={CC}' 'CFLAGS={CFLAGS}' bzip2 bzip2recover",), "make test",
                     r"^(?P<result>cmp) (?P<name>.*)", "cmp", True),
    "cjson": cmake("cjson", "-DENABLE_CJSON_UTILS=ON -DENABLE_CUSTOM_COMPILER_FLAGS=OFF"),
    "cmocka": cmake("cmocka", "-DUNIT_TESTING=ON"),
    "doctest": cmake("doctest", "-DCMAKE_CXX_FLAGS='{CFLAGS} -w'", is_deterministic=False),
    "jansson": replace(cmake("jansson", "-DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF", "-R '^test_'"), breakable="src/*.c"),
    "jsoncpp": cmake("libjsoncpp", "-DJSONCPP_WITH_POST_BUILD_UNITTEST=OFF -DBUILD_STATIC_LIBS=OFF -DBUILD_OBJECT_LIBS=OFF "
                     "-DCMAKE_BUILD_TYPE=None",
                     "-R jsoncpp_test"),
    "leveldb": cmake("leveldb", "-DBUILD_SHARED_LIBS=OFF -DLEVELDB_BUILD_BENCHMARKS=OFF", f"-E '{SLOW_LEVELDB_TESTS}'",
                     is_deterministic=False),
    "libpng": Project("libpng1.6", ("./configure --disable-static", "make -j2 check TESTS="),
                      f"make check 'TESTS={LIBPNG_TESTS}'", r"^(?P<result>[A-Z]+): (?P<name>tests/\S+)$", "PASS", True),
    "libuv": Project("libuv1", ("cmake -G Ninja -S . -B built -DLIBUV_BUILD_BENCH=OFF", "cmake --build built -t uv_run_tests"),
                     "env UV_RUN_AS_ROOT=1 built/uv_run_tests", r"^(?P<result>ok|not ok) \d+ - (?P<name>\w+)", "ok", False),
    "lighttpd": Project("lighttpd", ("meson setup built", "meson compile -C built"), "meson test -C built --no-rebuild",
                        r"^ *\d+/\d+ (?P<name>\S+) +(?P<result>[A-Z]+)", "OK", False),
    "memcached": Project("memcached", ("./configure --disable-docs --disable-coverage 'CFLAGS=-O2 -g -w'", "make -j2"),
                         "./testapp", r"^(?P<result>ok|not ok)(?: # SKIP)? \d+ - (?P<name>\w+)", "ok", False),
    "rust-fixedbitset": cargo("rust-fixedbitset", "--lib", True),
    "rust-json": cargo("rust-json", "--tests", True, steady="src/parser.rs"),
    "rust-threadpool": cargo("rust-threadpool", "", False, "-- --test-threads 32"),
    "tinyxml2": Project("tinyxml2", ("make -j2 'CXXFLAGS={CFLAGS}'",), "make test",
                        r"^\[(?P<result>pass|fail)\] (?P<name>[^\[\n]*)", "pass", True),
    "xz": replace(cmake("xz-utils", "-DBUILD_SHARED_LIBS=ON -DCREATE_XZ_SYMLINKS=OFF -DCREATE_LZMA_SYMLINKS=OFF",
                        is_deterministic=False),
                  threaded="built/xz -T4 --block-size=32KiB -6 -k -f ChangeLog configure",
                  steady="*/lzma_encoder_optimum_normal.c"),
}
