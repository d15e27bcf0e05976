base_sources = files(
  'base/arena.c', 'base/file.c', 'base/heap.c', 'base/json.c', 'base/map.c', 'base/message.c',
  'base/path.c', 'base/programs.c', 'base/quote.c', 'base/settings.c', 'base/text.c',
  'base/unicode.c',
  'binary/archive.c', 'binary/bytes.c', 'binary/coff.c', 'binary/dependencies.c', 'binary/elf.c',
  'binary/macho.c', 'binary/md5.c', 'binary/object.c', 'binary/proof.c', 'binary/x86.c',
  'binary/gcno.c', 'binary/source_list.c',
  'binary/crate_files.c', 'binary/bitcode.c', 'binary/bitstream.c',
  'binary/kept_programs.c',
  'format/gcda.c', 'format/increments.c',
)
base = static_library('base', base_sources,
  f'base/file_@os@.c', f'base/process_@os@.c',
  include_directories: includes, dependencies: [cjson, yaml],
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
  'driver/compiled_text.c', 'driver/gcno_files.c', 'driver/rust_sources.c',
  'driver/command/classify.c', 'driver/command/command.c', 'driver/command/inputs.c',
  'driver/command/options.c', 'driver/command/request.c', 'driver/command/rust_link.c',
  'driver/command/rustc.c', 'driver/command/paths.c',
  'driver/plan/clang_gcov.c', 'driver/plan/gcc.c', 'driver/plan/gcc_objects.c',
  'driver/plan/link.c', 'driver/plan/link_gcov.c', 'driver/plan/link_llvm.c', 'driver/plan/llvm.c',
  'driver/plan/llvm_options.c', 'driver/plan/llvm_threads.c', 'driver/plan/make.c',
  'driver/plan/link_rust.c', 'driver/plan/link_unwind.c', 'driver/plan/plan.c', 'driver/plan/rustc.c',
  'driver/plan/system_headers.c', 'driver/plan/threads.c',
  'driver/storage/cache.c',
  'driver/target/probe.c', 'driver/target/table.c', 'driver/target/target.c',
  'driver/target/rustc.c', 'driver/target/triple.c',
  'driver/toolchain/linker_wrapper.c', 'driver/toolchain/repair.c', 'driver/toolchain/toolchain.c',
)
driver = static_library('driver', driver_sources, embedded,
  include_directories: includes, dependencies: [yaml, cjson], link_with: base,
)

tool_sources = files(
  'format/flow.c', 'format/gcda_calls.c', 'format/journal.c',
  'journal/fold.c', 'journal/redo.c',
  'os/report.c', 'os/text.c',
  'tool/cli/arguments.c', 'tool/cli/check.c', 'tool/cli/clean.c', 'tool/cli/config.c',
  'tool/cli/data.c', 'tool/cli/gate.c', 'tool/cli/merge.c', 'tool/cli/recover.c',
  'tool/cli/report.c', 'tool/cli/run.c', 'tool/cli/snapshot.c', 'tool/cli/status.c',
  'tool/cli/watch.c', 'tool/cli/who.c', 'tool/cli/change.c', 'tool/cli/who_changed.c',
  'tool/cli/forms.c',
  'tool/collect/collect.c',
  'tool/collect/gcov/collect.c', 'tool/collect/gcov/left_calls.c',
  'tool/collect/gcov/line_repairs.c', 'tool/collect/gcov/leftovers.c', 'tool/collect/gcov/proofs.c',
  'tool/collect/gcov/terms.c', 'tool/collect/gcov/forks.c',
  'tool/collect/system_headers.c', 'tool/collect/gcov/unit_counts.c', 'tool/collect/each_run.c',
  'tool/collect/outdated.c',
  'tool/collect/llvm/collect.c', 'tool/collect/llvm/counting.c', 'tool/collect/llvm/lines.c',
  'tool/collect/llvm/coroutines.c', 'tool/collect/llvm/left_calls.c',
  'tool/collect/llvm/line_sweep.c', 'tool/collect/llvm/macro_arguments.c',
  'tool/collect/llvm/pairing.c', 'tool/collect/llvm/proofs.c', 'tool/collect/llvm/unevaluated.c',
  'tool/collect/llvm/idle.c', 'tool/collect/llvm/forks.c', 'tool/collect/llvm/decoding.c',
  'tool/death/correct/block_exits.c', 'tool/death/correct/clang_errors.c',
  'tool/death/correct/corrections.c', 'tool/death/correct/flows.c',
  'tool/death/correct/left_flows.c', 'tool/death/correct/located_calls.c',
  'tool/death/correct/lost_arcs.c',
  'tool/death/correct/regions.c', 'tool/death/correct/rust_cycles.c',
  'tool/death/correct/rust_loops.c', 'tool/death/correct/rust_pass.c',
  'tool/death/correct/straight_pass.c', 'tool/death/correct/try_blocks.c',
  'tool/death/correct/constructors.c', 'tool/death/correct/discarded_arms.c',
  'tool/death/correct/rust_await.c', 'tool/death/correct/hidden_handlers.c',
  'tool/death/record/gcov_recorder.c', 'tool/death/record/llvm_recorder.c',
  'tool/death/record/placement.c', 'tool/death/record/record.c', 'tool/death/record/record_files.c',
  'tool/death/record/record_text.c', 'tool/death/record/recording.c',
  'tool/inspect/gcov_binary.c', 'tool/inspect/gcov_files.c', 'tool/inspect/inspection.c',
  'tool/inspect/llvm_binary.c', 'tool/inspect/llvm_files.c',
  'tool/model/changes.c', 'tool/model/consistency.c', 'tool/model/contradictions.c',
  'tool/model/coverage.c',
  'tool/model/decisions.c', 'tool/model/demangle.c', 'tool/model/diff.c', 'tool/model/filter.c',
  'tool/model/finish.c', 'tool/model/functions.c', 'tool/model/markers.c', 'tool/model/path_map.c',
  'tool/model/rows.c', 'tool/model/run_sets.c', 'tool/model/source.c', 'tool/model/summary.c',
  'tool/model/uncounted.c', 'tool/model/build.c', 'tool/model/versions.c', 'tool/model/includes.c',
  'tool/model/unused.c', 'tool/model/recursion.c', 'tool/model/unfinished.c',
  'tool/model/foreign.c', 'tool/model/short_path.c', 'tool/model/diff_paths.c',
  'tool/model/conditions.c', 'tool/model/exclusions.c', 'tool/model/patching.c',
  'tool/model/reach.c', 'tool/model/optimised.c', 'tool/model/removed.c',
  'tool/output/caveats.c', 'tool/output/cobertura.c', 'tool/output/deaths.c', 'tool/output/html.c',
  'tool/output/html_parts.c', 'tool/output/html_source.c', 'tool/output/json.c',
  'tool/output/lcov.c', 'tool/output/listing.c', 'tool/output/markup.c', 'tool/output/sonar.c',
  'tool/output/table.c', 'tool/output/conditions.c', 'tool/output/markdown.c',
  'tool/output/html_code.c', 'tool/output/html_forks.c',
  'tool/read/covmap/expansions.c', 'tool/read/covmap/function_map.c', 'tool/read/covmap/mapping.c',
  'tool/read/covmap/vectors.c', 'tool/read/covmap/digests.c',
  'tool/read/gcov/flow_graph.c', 'tool/read/gcov/gcda.c',
  'tool/read/lcov/tracefile.c',
  'tool/read/profraw/profile.c', 'tool/read/profraw/value_sites.c',
  'tool/source/brackets.c', 'tool/source/lexer.c', 'tool/source/source_lines.c',
  'tool/source/source_text.c', 'tool/source/statements.c',
  'tool/source/text_cache.c', 'tool/source/conditionals.c', 'tool/source/definitions.c',
  'tool/source/expressions.c', 'tool/source/syntax.c',
  'tool/store/cleaning.c', 'tool/store/exiting.c', 'tool/store/inventory.c',
  'tool/store/named_runs.c', 'tool/store/saved.c', 'tool/store/store.c', 'tool/store/work_tree.c',
  'tool/store/documentation_tests.c', 'tool/store/build_folders.c',
  'tool/store/gcov/clean.c', 'tool/store/gcov/format.c', 'tool/store/gcov/gcno.c',
  'tool/store/gcov/journals.c', 'tool/store/gcov/merge.c', 'tool/store/gcov/snapshot.c',
  'tool/store/gcov/units.c',
  'tool/store/llvm/artefacts.c', 'tool/store/llvm/binaries.c', 'tool/store/llvm/format.c',
  'tool/store/llvm/indexing.c', 'tool/store/llvm/merge.c', 'tool/store/llvm/modules.c',
  'tool/store/llvm/programs.c',
  'tool/system/process_table.c', 'tool/system/subprocess.c', 'tool/system/terminal.c',
  'tool/system/writing.c',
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
trace_sources = files('tool/death/observe/observer_none.c')
if libdw.found()
  trace_sources = files(
    'tool/death/observe/code_sites_libdw.c',
    'tool/death/observe/admission_linux.c', 'tool/death/observe/ending_linux.c',
    'tool/death/observe/hazards_linux.c', 'tool/death/observe/images_libdw.c',
    'tool/death/observe/memory_map_linux.c', 'tool/death/observe/observer_linux.c',
    'tool/death/observe/system_calls_linux.c', 'tool/death/observe/tracees_linux.c',
    'tool/death/observe/tracing_linux.c', 'tool/death/observe/unwinding_libdw.c',
    'tool/death/observe/wild_calls_libdw.c',
  )
endif
assets = custom_target('assets',
  input: ['tool/output/browser/page.css', 'tool/output/browser/theme.js', 'tool/output/browser/tree.js',
          'tool/output/browser/listing.js', 'tool/output/browser/runs.js'],
  output: 'assets.c',
  command: [embed, '--each', '@OUTPUT@', '@INPUT@'],
)
tool = static_library('tool', tool_sources, assets, f'tool/system/supervision_@os@.c',
                      f'tool/system/patterns_@os@.c',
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
executable('profcc-data', 'tool/cli/main.c', tool_os, trace_sources, manifest,
           include_directories: includes, dependencies: libdw, link_with: tool, install: true)
