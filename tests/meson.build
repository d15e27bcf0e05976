fuzz_targets = files('fuzz/report_inputs.c', 'fuzz/targets.c',
                     '../src/tool/death/observe/observer_none.c') + tool_os

check = dependency('check', required: get_option('tests'), include_type: 'system')
if check.found() and not windows
  unit_tests = executable('unit-tests',
    'unit/main.c', 'unit/test_binary.c', 'unit/test_calls.c',
    'unit/test_classify.c', 'unit/test_command.c',
    'unit/test_flows.c', 'unit/test_journal.c', 'unit/test_lexer.c', 'unit/test_model.c',
    'unit/test_output.c', 'unit/test_record.c', 'unit/test_regions.c',
    'unit/test_plan.c', 'unit/test_readers.c', 'unit/test_rustc.c',
    'unit/test_structure.c',
    'unit/test_table.c', 'unit/test_text.c', 'unit/test_tracefile.c', fuzz_targets,
    c_args: ['-DTESTS_FOLDER="@0@"'.format(meson.current_source_dir()),
             '-DPROFCC_PATH="@0@/src/profcc"'.format(meson.project_build_root())],
    include_directories: includes, dependencies: [check, cjson, yaml], link_with: [driver, tool],
  )
  test('unit', unit_tests, timeout: 300)
  executable('profcc-data-portable', '../src/tool/cli/main.c', '../src/os/portable.c',
             '../src/tool/death/observe/observer_none.c',
             include_directories: includes, link_with: tool)
endif

if get_option('fuzzer')
  executable('fuzzer', 'fuzz/libfuzzer.c', fuzz_targets, link_args: '-fsanitize=fuzzer',
             include_directories: includes, dependencies: [cjson, yaml], link_with: [driver, tool])
endif
