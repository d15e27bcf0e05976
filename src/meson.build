base_sources = files(
  'base/arena.c', 'base/file.c', 'base/heap.c', 'base/json.c', 'base/map.c', 'base/message.c',
  'base/path.c', 'base/programs.c', 'base/quote.c', 'base/settings.c', 'base/text.c',
  'binary/archive.c', 'binary/bytes.c', 'binary/coff.c', 'binary/dependencies.c', 'binary/elf.c',
  'binary/macho.c', 'binary/md5.c', 'binary/object.c',
)
base = static_library('base', base_sources,
  f'base/file_@os@.c', f'base/process_@os@.c', f'base/unicode_@os@.c',
  include_directories: includes, dependencies: [cjson, iconv, yaml],
)

# The runtime is not built here. The driver embeds what runtime/sources.txt lists, and the user's
# compiler builds it.
embed = executable('embed', '../scripts/embed.c', include_directories: includes, native: true)
embedded = custom_target('embedded',
  output: 'embedded.c',
  depfile: 'embedded.d',
  command: [embed, '@OUTPUT@', '@DEPFILE@', meson.project_source_root()],
)

driver_sources = files(
  'driver/build.c', 'driver/build_rust.c', 'driver/explain.c', 'driver/steps.c',
  'driver/command/classify.c', 'driver/command/command.c', 'driver/command/inputs.c',
  'driver/command/options.c', 'driver/command/request.c', 'driver/command/rust_link.c',
  'driver/command/rustc.c',
  'driver/plan/clang_gcov.c', 'driver/plan/gcc.c', 'driver/plan/gcc_objects.c',
  'driver/plan/link.c', 'driver/plan/link_gcov.c', 'driver/plan/link_llvm.c', 'driver/plan/llvm.c',
  'driver/plan/llvm_options.c', 'driver/plan/llvm_threads.c', 'driver/plan/make.c',
  'driver/plan/link_rust.c', 'driver/plan/plan.c', 'driver/plan/rustc.c',
  'driver/plan/system_headers.c',
  'driver/storage/cache.c',
  'driver/target/probe.c', 'driver/target/table.c', 'driver/target/target.c',
  'driver/target/rustc.c', 'driver/target/triple.c',
  'driver/toolchain/linker_wrapper.c', 'driver/toolchain/repair.c', 'driver/toolchain/toolchain.c',
)
driver = static_library('driver', driver_sources, embedded,
  include_directories: includes, dependencies: [yaml, cjson], link_with: base,
)

tool_sources = files(
  'format/flow.c', 'format/gcda.c', 'format/journal.c',
  'journal/fold.c', 'journal/redo.c',
  'os/report.c', 'os/text.c',
  'tool/arguments.c',
  'tool/data/cleaning.c', 'tool/data/exiting.c', 'tool/data/format.c', 'tool/data/inspection.c',
  'tool/data/inventory.c', 'tool/data/named_runs.c', 'tool/data/record.c', 'tool/data/records.c',
  'tool/data/saved.c', 'tool/data/tracefile.c', 'tool/data/work_tree.c',
  'tool/gcov/amendments.c', 'tool/gcov/answer.c', 'tool/gcov/asking.c', 'tool/gcov/clean.c',
  'tool/gcov/collect.c', 'tool/gcov/deaths.c', 'tool/gcov/flow_graph.c', 'tool/gcov/format.c',
  'tool/gcov/gcda.c', 'tool/gcov/gcno.c', 'tool/gcov/graph_counts.c', 'tool/gcov/inspect.c',
  'tool/gcov/journals.c', 'tool/gcov/merge.c', 'tool/gcov/notes.c', 'tool/gcov/programs.c',
  'tool/gcov/snapshot.c', 'tool/gcov/status.c', 'tool/gcov/system_headers.c',
  'tool/gcov/unfinished.c', 'tool/gcov/units.c',
  'tool/llvm/artefacts.c', 'tool/llvm/binaries.c', 'tool/llvm/brackets.c',
  'tool/llvm/collect.c', 'tool/llvm/counting.c', 'tool/llvm/expansions.c',
  'tool/llvm/deaths.c', 'tool/llvm/export.c', 'tool/llvm/fallback.c', 'tool/llvm/format.c',
  'tool/llvm/function_map.c', 'tool/llvm/indexing.c', 'tool/llvm/inspect.c', 'tool/llvm/lines.c',
  'tool/llvm/mapping.c', 'tool/llvm/merge.c', 'tool/llvm/modules.c', 'tool/llvm/pairing.c',
  'tool/llvm/profile.c', 'tool/llvm/programs.c', 'tool/llvm/regions.c', 'tool/llvm/status.c',
  'tool/llvm/rust_cycles.c', 'tool/llvm/value_sites.c',
  'tool/llvm/rust_pass.c', 'tool/llvm/straight_pass.c', 'tool/llvm/unfinished.c', 'tool/llvm/vectors.c',
  'tool/model/changes.c', 'tool/model/consistency.c', 'tool/model/coverage.c',
  'tool/model/decisions.c', 'tool/model/demangle.c', 'tool/model/diff.c', 'tool/model/filter.c',
  'tool/model/finish.c', 'tool/model/functions.c', 'tool/model/markers.c', 'tool/model/path_map.c',
  'tool/model/run_sets.c', 'tool/model/source_lines.c', 'tool/model/source_text.c',
  'tool/output/caveats.c', 'tool/output/cobertura.c', 'tool/output/deaths.c', 'tool/output/html.c',
  'tool/output/html_parts.c', 'tool/output/html_source.c', 'tool/output/lcov.c',
  'tool/output/listing.c', 'tool/output/markup.c', 'tool/output/sonar.c', 'tool/output/summary.c',
  'tool/output/table.c',
  'tool/system/process_table.c', 'tool/system/subprocess.c',
  'tool/system/terminal.c', 'tool/system/writing.c',
  'tool/verbs/check.c', 'tool/verbs/clean.c', 'tool/verbs/config.c', 'tool/verbs/data.c',
  'tool/verbs/gate.c', 'tool/verbs/merge.c', 'tool/verbs/recover.c', 'tool/verbs/report.c',
  'tool/verbs/run.c', 'tool/verbs/snapshot.c', 'tool/verbs/status.c', 'tool/verbs/watch.c',
  'tool/verbs/who.c',
)
system = host_machine.system()
tool_os = files('os/portable.c')
if system in ['linux', 'windows']
  tool_os = files(f'os/@system@.c', f'os/replace_@system@.c')
endif
if system == 'linux'
  tool_os += files('os/locks_linux.c')
endif
if not windows
  tool_sources += files('tool/system/sentinel_posix.c', 'tool/system/streams_posix.c')
endif
trace_sources = files('tool/trace/observer_none.c')
if libdw.found()
  trace_sources = files(
    'tool/trace/ending_linux.c', 'tool/trace/hazards_linux.c', 'tool/trace/images_libdw.c',
    'tool/trace/memory_map_linux.c', 'tool/trace/observer_linux.c', 'tool/trace/tracees_linux.c',
    'tool/trace/admission_linux.c', 'tool/trace/system_calls_linux.c',
    'tool/trace/tracing_linux.c', 'tool/trace/unwinding_libdw.c',
  )
endif
assets = custom_target('assets',
  input: ['tool/output/page.css', 'tool/output/page.js'],
  output: 'assets.c',
  command: [embed, '--each', '@OUTPUT@', '@INPUT@'],
)
tool = static_library('tool', tool_sources, assets, f'tool/system/supervision_@os@.c',
                      include_directories: includes, dependencies: [cjson, yaml, zlib, demangler, rust_demangler],
                      link_with: base)

manifest = []
if windows
  manifest = import('windows').compile_resources('base/utf8.rc', depend_files: 'base/utf8.manifest',
                                                 include_directories: include_directories('base'))
endif

# Binding every symbol at the start is quicker than one by one, in a process this short.
bind_now = cc.get_supported_link_arguments('-Wl,-z,now')
foreach name : ['profcc', 'profc++']
  executable(name, 'driver/main.c', manifest, link_args: bind_now,
             include_directories: includes, link_with: driver, install: true)
endforeach
executable('profcc-data', 'tool/main.c', tool_os, trace_sources, manifest,
           include_directories: includes, dependencies: libdw, link_with: tool, install: true)
