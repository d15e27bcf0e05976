"""The runtime leaves alone what belongs to the program: its descriptors, its mappings and its sanitizers."""

import fcntl
import shutil

import pytest

from harness import BOTH, CLANGS, CONTINUOUS, GCC, KILLED, NEWEST, end_input, need

# A large profile takes long enough to extend that the program gets to act meanwhile.
MANY_FUNCTIONS = "".join(f"int f{number}(int x) {{ return x ? {number} : 0; }}\n" for number in range(3000))
HEADERS = "".join(f"#include <{name}.h>\n" for name in "dlfcn fcntl pthread signal stdio stdlib sys/stat unistd".split())
IDLE = "static void *idle(void *unused) { pause(); return unused; }\n"


def program(here, text, *flags, output="a.out"):
    here.cc(CONTINUOUS, "-D_GNU_SOURCE", here.write(f"{output}.c", HEADERS + text), *flags, "-o", output)


def test_a_starting_thread_takes_no_descriptor(here):
    """The program closes what it did not open, and then counts on getting the lowest number."""
    program(here, MANY_FUNCTIONS + IDLE + """int main(void) {
        for (int turn = 0; turn < 100; turn++) {
            pthread_t thread;
            pthread_create(&thread, NULL, idle, NULL);
            for (int look = 0; look < 100; look++) {
                closefrom(3);
                struct stat status;
                if (open("mine", O_RDWR | O_CREAT, 0644) != 3 || fstat(3, &status) != 0 || status.st_size != 0)
                    return 1;
            }
        }
    }""")
    here.run("./a.out")
    assert (here / "mine").read_bytes() == b"" and here.count("main") == 1


def test_a_daemon_holds_no_lock_of_its_parents(here):
    """A further run would wait for the one on the file's first byte."""
    program(here, MANY_FUNCTIONS + IDLE + """int main(int argc, char **argv) {
        pthread_t thread;
        for (int i = 0; i < 32 && argc > 1; i++)
            pthread_create(&thread, NULL, idle, NULL);
        usleep(argc > 1 ? atoi(argv[1]) : 0);
        if (argc == 1 || fork() != 0)
            _exit(0);
        int has_descriptor = fcntl(3, F_GETFD) >= 0;
        puts(has_descriptor ? "inherited" : "ready");
        fflush(stdout);
        return getchar();
    }""")
    for delay in range(0, 2000, 100):
        daemon = here.start_ready(f"./a.out {delay}")
        daemon.wait()
        for path in here.files():
            with path.open("r+b") as file:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, 0)
        here.run("./a.out")
        end_input(daemon)
        assert daemon.stdout.read() == ""
    assert here.count("main") == 40


@pytest.mark.parametrize("host_flags", [CONTINUOUS, "-fno-profile-continuous"])
def test_a_thread_outlives_the_plugin_that_started_it(here, host_flags):
    program(here, "int start(pthread_t *thread, void *(*work)(void *)) { return pthread_create(thread, NULL, work, NULL); }",
            "-shared -fPIC", output="plugin.so")
    program(here, """static void *work(void *unused) { return unused; }
        int main(void) {
            for (int i = 0; i < 300; i++) {
                pthread_t thread;
                void *plugin = dlopen("./plugin.so", RTLD_NOW);
                ((int (*)(pthread_t *, void *(*)(void *)))dlsym(plugin, "start"))(&thread, work);
                dlclose(plugin);
                pthread_join(thread, NULL);
            }
        }""", host_flags)
    here.run("./a.out")
    counts = here.reported()
    assert counts["start"] == 300 and counts.get("a.out.c:work", 300) == 300


@pytest.mark.parametrize("way", ["linked", "loaded"])
def test_a_thousand_threads_with_two_hundred_libraries(here, way):
    """Each thread calls one library. The default of vm.max_map_count is 65,530."""
    program(here, "void counted(void) {}", "-shared -fPIC", output="library.so")
    libraries = [str(shutil.copy(here / "library.so", here / f"library{number}.so")) for number in range(200)]
    program(here, """static pthread_barrier_t all;
        static void *work(void *call) { ((void (*)(void))call)(); pthread_barrier_wait(&all); pause(); return call; }
        int main(int argc, char **argv) {
            void *calls[200];
            for (int i = 1; i < argc; i++)
                calls[i - 1] = dlsym(dlopen(argv[i], RTLD_NOW), "counted");
            pthread_barrier_init(&all, NULL, 1001);
            pthread_t thread;
            for (int i = 0; i < 1000; i++)
                if (pthread_create(&thread, NULL, work, calls[i % 200]) != 0)
                    return 1;
            pthread_barrier_wait(&all);
            int mappings = 0;
            FILE *map = fopen("/proc/self/maps", "r");
            for (int character; (character = getc(map)) != EOF;)
                mappings += character == '\\n';
            printf("%d", mappings);
            fflush(stdout);
            raise(SIGKILL);
        }""", ["-Wl,--no-as-needed", *libraries] if way == "linked" else [])
    assert int(here.run("./a.out", libraries, status=KILLED, quiet=False).stdout) < 10_000
    assert here.count() == 1000


SANITIZED = """static void *(*in_plugin)(void *);
    static void *counted(void *unused) { return in_plugin(unused); }
    int main(void) {
        in_plugin = (void *(*)(void *))dlsym(dlopen("./plugin.so", RTLD_NOW), "in_plugin");
        pthread_t first, second;
        pthread_create(&first, NULL, counted, NULL);
        usleep(50000); /* so that the second thread follows the first, with nothing to order them */
        pthread_create(&second, NULL, counted, NULL);
        pthread_join(first, NULL);
        pthread_join(second, NULL);
        if (fork() == 0)
            _exit(counted(NULL) != NULL);
        int status;
        wait(&status);
        return status;
    }"""


@pytest.mark.parametrize("compiler, sanitizer", [
    *((compiler, sanitizer) for compiler in [CLANGS[0], *BOTH] for sanitizer in ("thread", "address", "leak")),
    (CLANGS[0], "memory"), (NEWEST, "memory")])
def test_sanitizers_find_nothing_of_ours(here, compiler, sanitizer):
    flags = f"-fsanitize={sanitizer} -pthread" if compiler == GCC else f"-fsanitize={sanitizer}"
    program(here.use(compiler), "void *in_plugin(void *unused) { return unused; }", flags, "-shared -fPIC", output="plugin.so")
    program(here, "#include <sys/wait.h>\n" + SANITIZED, flags)
    for _ in range(2):
        here.run([need("setarch")], "-R ./a.out")
    assert here.count() == here.count("in_plugin") == 6
