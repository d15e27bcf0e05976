base = static_library('base',
  'base/arena.c', 'base/file.c', 'base/json.c', 'base/message.c', 'base/path.c', 'base/quote.c',
  'base/text.c', f'base/file_@os@.c', f'base/process_@os@.c', f'base/unicode_@os@.c',
  'binary/archive.c', 'binary/bytes.c', 'binary/coff.c', 'binary/elf.c', 'binary/needs.c',
  'binary/object.c',
  include_directories: includes, dependencies: cjson,
)

subdir('runtime')

# The table comes first: see driver/embedded.h.
embedded_paths = ['data/targets.yaml', 'include/profcc/profcc.h']
foreach path : runtime_paths
  embedded_paths += 'src' / path
endforeach
embedded_inputs = []
foreach path : embedded_paths
  embedded_inputs += files('..' / path)
endforeach
embed = executable('embed', '../scripts/embed.c', include_directories: includes, native: true)
embedded = custom_target('embedded',
  output: 'embedded.c',
  command: [embed, '@OUTPUT@', meson.project_source_root(), embedded_paths],
  depend_files: embedded_inputs,
)

driver = static_library('driver',
  'driver/build.c', 'driver/cache.c', 'driver/classify.c', 'driver/command.c', 'driver/explain.c',
  'driver/inputs.c', 'driver/options.c', 'driver/plan.c', 'driver/plan_gcov.c',
  'driver/plan_llvm.c', 'driver/plan_llvm_link.c', 'driver/probe.c', 'driver/repair.c',
  'driver/request.c', 'driver/stand_in.c', 'driver/table.c', 'driver/target.c',
  'driver/triple.c', 'driver/workshop.c', embedded,
  include_directories: includes, dependencies: [yaml, cjson], link_with: base,
)

# profcc-data folds journals with the runtime's own code, and takes the same locks.
tool_sources = files(
  'format/flow.c', 'format/gcda.c', 'format/journal.c', 'runtime/gcov/fold.c', 'runtime/text.c',
  'tool/arguments.c', 'tool/binaries.c', 'tool/check.c', 'tool/clean.c', 'tool/collect_gcov.c',
  'tool/collect_llvm.c', 'tool/counts.c', 'tool/coverage.c', 'tool/dying.c', 'tool/helpers.c',
  'tool/indexing.c', 'tool/inspect.c', 'tool/inventory.c', 'tool/journals.c', 'tool/lcov.c',
  'tool/listing.c', 'tool/merge.c', 'tool/modules.c', 'tool/notes.c', 'tool/output.c',
  'tool/profile.c', 'tool/recover.c', 'tool/regions.c', 'tool/report.c', 'tool/snapshot.c',
  'tool/status.c', 'tool/summary.c', 'tool/terminal.c', 'tool/units.c', 'tool/watch.c',
)
system = host_machine.system()
tool_os = files('tool/os_portable.c')
if system in ['linux', 'windows']
  tool_os = files(f'runtime/os_@system@.c', f'runtime/replace_@system@.c')
endif
tool = static_library('tool', tool_sources,
                      include_directories: includes, dependencies: cjson, link_with: base)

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
executable('profcc-data', 'tool/main.c', tool_os, manifest,
           include_directories: includes, link_with: tool, install: true)
