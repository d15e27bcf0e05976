# As in many hand-written makefiles, the compile flags never reach the links.
app: main.o libstatic.a libshared.so
	$(CXX) main.o -L. -lstatic -lshared '-Wl,-rpath,$$ORIGIN' -o $@

libstatic.a: static.o
	$(AR) rc $@ static.o

libshared.so: shared.o
	$(CXX) -shared -Wl,-z,defs shared.o -o $@

shared.o: CXXFLAGS += -fPIC

config.h:
	echo "#define MACHINE \"$$($(CC) -dumpmachine) $$($(CC) -dumpversion)\"" > $@
