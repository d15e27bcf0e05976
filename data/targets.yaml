# What profcc does for each target. docs/targets.md describes the keys.
version: 1

# The words that triples are made of, beyond those that the rows below match on.
words:
  arch: [aarch64*, alpha, arc, arm, arm64*, armeb*, armv*, csky, hexagon, hppa*, ia64, lanai,
         loongarch*, m68k, microblaze*, mips*, or1k, powerpc*, ppc*, riscv*, s390, sh4*, sparc*,
         systemz, thumb, thumbeb*, thumbv*, ve, x86_64h, xcore, xtensa]
  vendor: [unknown, pc, apple, w64, ibm, scei, sie, nvidia, amd, intel, mesa, suse, redhat, alpine]
  os: [none, cuda, nvcl, amdhsa, amdpal, mesa3d, vulkan, wasi, wasip1, wasip2, emscripten, rtems]
  environment: [gnu*, musl*, eabi*, uclibc*, simulator, macabi]

# Other spellings, and the words they stand for.
aliases:
  mingw32: windows-gnu
  mingw64: windows-gnu
  win32: windows
  cygwin: windows-cygnus
  msys: windows-cygnus
  androideabi: android

# The environment that a system has when the triple names neither one nor a format.
default_environments:
  windows: msvc

# The first row that matches decides.
targets:
  - name: gpu
    match: {arch: [amdgcn, r600]}
    object_format: ELF
    clang: &gpu
      mechanism: none
      reason: GPU code has no file system to map its counters onto
    gcc: *gpu
    clang_gcov: *gpu
    rustc: *gpu

  - name: gpu-ptx
    match: {arch: [nvptx, nvptx64]}
    object_format: PTX
    clang: *gpu
    gcc: *gpu
    clang_gcov: *gpu
    rustc: *gpu

  - name: gpu-spirv
    match: {arch: [spir, spir64, spirv*]}
    object_format: SPIRV
    clang: *gpu
    gcc: *gpu
    clang_gcov: *gpu
    rustc: *gpu

  - name: wasm
    match: {arch: [wasm32, wasm64]}
    object_format: Wasm
    clang: &wasm
      mechanism: none
      reason: WebAssembly cannot map a file into its memory
    gcc: *wasm
    clang_gcov: *wasm
    rustc: *wasm

  - name: no-system-processor
    match: {arch: [avr, msp430, bpf, bpfel, bpfeb]}
    object_format: ELF
    clang: &bare-metal
      mechanism: none
      reason: there is no operating system to keep a mapped file after the program dies
    gcc: *bare-metal
    clang_gcov: *bare-metal
    rustc: *bare-metal

  - name: android
    match: {os: linux, environment: [android, ohos]}
    object_format: ELF
    clang: &toolchain
      mechanism: relocate
      runtime: toolchain
      reason: profcc's runtime is not tested on this system, so the toolchain's is used
    gcc: &no-gcc
      mechanism: none
      reason: profcc has no gcov runtime for this system
    clang_gcov: *no-gcc
    rustc: &no-rustc
      mechanism: none
      reason: profcc does not wrap rustc for this system

  - name: linux-x86-64-rust
    match: {arch: [x86_64, amd64], os: linux, environment: gnu}
    object_format: ELF
    page_size: 4096
    rustc:
      mechanism: remap
      runtime: profcc
      tested: run
      reason: &mapping counters live in a shared mapping of the profile, which the kernel keeps

  - name: linux-x86
    match: {arch: [x86_64, amd64, "i?86"], os: linux}
    object_format: ELF
    page_size: 4096
    clang:
      mechanism: relocate
      runtime: profcc
      threads: per-thread
      tested: run
      reason: *mapping
    gcc:
      mechanism: remap
      runtime: profcc
      tested: run
      reason: &journal counters live in a shared mapping of a journal, which the kernel keeps
    clang_gcov: {mechanism: remap, runtime: profcc, tested: run, reason: *journal}
    rustc: &rustc-linux {mechanism: relocate, runtime: profcc, reason: *mapping}

  - name: linux-aarch64
    match: {arch: [aarch64, arm64], os: linux}
    object_format: ELF
    clang: &linux-emulated
      mechanism: relocate
      runtime: profcc
      threads: per-thread
      tested: emulated
      reason: counters live in a shared mapping of the profile, which the kernel keeps
    gcc: &gcc-emulated {mechanism: remap, runtime: profcc, tested: emulated, reason: *journal}
    clang_gcov: *gcc-emulated
    rustc: *rustc-linux

  - name: linux-s390x
    match: {arch: s390x, os: linux}
    object_format: ELF
    page_size: 4096
    clang: *linux-emulated
    gcc: *gcc-emulated
    clang_gcov: *gcc-emulated
    rustc: *rustc-linux

  - name: linux
    match: {os: linux}
    object_format: ELF
    clang:
      mechanism: relocate
      runtime: profcc
      reason: counters live in a shared mapping of the profile, which the kernel keeps
    gcc: &gcc-linux {mechanism: remap, runtime: profcc, reason: *journal}
    clang_gcov: *gcc-linux
    rustc: *rustc-linux

  - name: macos
    match: {arch: [x86_64, amd64, arm64, aarch64], os: [darwin, macos, macosx]}
    object_format: MachO
    clang:
      mechanism: remap
      runtime: toolchain
      tested: linked
      reason: the linker gives the counters their own pages and the toolchain's runtime maps them
    gcc: *no-gcc
    clang_gcov: *no-gcc
    rustc: *no-rustc

  - name: apple
    match: {os: [darwin, macos, macosx, ios, tvos, watchos, xros, visionos, driverkit]}
    object_format: MachO
    clang: &apple
      mechanism: remap
      runtime: toolchain
      reason: the linker gives the counters their own pages and the toolchain's runtime maps them
    gcc: *no-gcc
    clang_gcov: *no-gcc
    rustc: *no-rustc

  - name: windows-gnu
    match: {arch: [x86_64, amd64], os: windows, environment: gnu}
    object_format: COFF
    clang: &windows
      mechanism: relocate
      runtime: profcc
      tested: emulated
      reason: counters live in a mapped view of the profile, which the system keeps
    gcc: &gcc-windows
      mechanism: snapshot
      runtime: profcc
      tested: emulated
      reason: &snapshot >-
        a weaker promise: counters are copied to a journal, so a crash or ExitProcess loses
        nothing, but TerminateProcess loses up to the last 100 ms
    clang_gcov: *gcc-windows
    rustc: *windows

  - name: windows-msvc
    match: {arch: [x86_64, amd64], os: windows, environment: msvc}
    object_format: COFF
    linker_style: msvc
    clang: *windows
    gcc: *no-gcc
    clang_gcov: *no-gcc
    rustc: *no-rustc

  - name: windows-gnu-other
    match: {os: windows, environment: gnu}
    object_format: COFF
    clang: &windows-untested
      mechanism: relocate
      runtime: profcc
      reason: counters live in a mapped view of the profile, which the system keeps
    gcc: &gcc-windows-untested {mechanism: snapshot, runtime: profcc, reason: *snapshot}
    clang_gcov: *gcc-windows-untested
    rustc: *windows-untested

  - name: windows-msvc-other
    match: {os: windows, environment: msvc}
    object_format: COFF
    linker_style: msvc
    clang: *windows-untested
    gcc: *no-gcc
    clang_gcov: *no-gcc
    rustc: *no-rustc

  - name: cygwin-itanium
    match: {os: windows, environment: [cygnus, itanium]}
    object_format: COFF
    clang:
      mechanism: none
      reason: clang links no profile runtime for this environment, and profcc has none
    gcc: *no-gcc
    clang_gcov: *no-gcc
    rustc: *no-rustc

  - name: uefi
    match: {os: uefi}
    object_format: COFF
    clang: *bare-metal
    gcc: *bare-metal
    clang_gcov: *bare-metal
    rustc: *bare-metal

  - name: aix
    match: {os: aix}
    object_format: XCOFF
    clang: *toolchain
    gcc: *no-gcc
    clang_gcov: *no-gcc
    rustc: *no-rustc

  - name: zos
    match: {os: zos}
    object_format: GOFF
    clang:
      mechanism: none
      reason: clang has neither counter relocation nor a continuous runtime for GOFF
    gcc: *no-gcc
    clang_gcov: *no-gcc
    rustc: *no-rustc

  - name: other-elf
    match:
      os: [freebsd, netbsd, openbsd, dragonfly, solaris, haiku, hurd, fuchsia, ps4, ps5]
    object_format: ELF
    clang: *toolchain
    gcc: *no-gcc
    clang_gcov: *no-gcc
    rustc: *no-rustc

  - name: elf-elsewhere
    match: {os: [darwin, macos, macosx, ios, windows], format: elf}
    object_format: ELF
    clang: *toolchain
    gcc: *no-gcc
    clang_gcov: *no-gcc
    rustc: *no-rustc

  - name: macho-elsewhere
    match: {os: [linux, windows], format: macho}
    object_format: MachO
    clang: *apple
    gcc: *no-gcc
    clang_gcov: *no-gcc
    rustc: *no-rustc

  - name: bare-metal-macho
    match: {format: macho}
    object_format: MachO
    clang: *bare-metal
    gcc: *bare-metal
    clang_gcov: *bare-metal
    rustc: *bare-metal

  - name: bare-metal
    match: {os: [none, unknown]}
    object_format: ELF
    clang: *bare-metal
    gcc: *bare-metal
    clang_gcov: *bare-metal
    rustc: *bare-metal

  - name: unknown
    match: {}
    object_format: unknown
    clang: &unknown
      mechanism: none
      reason: the table has no row for this system and format; PROFCC_TARGETS can add one
    gcc: *unknown
    clang_gcov: *unknown
    rustc: *unknown
