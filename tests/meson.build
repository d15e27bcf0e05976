check = dependency('check', required: get_option('tests'), include_type: 'system')
if check.found() and not windows
  unit_tests = executable('unit-tests',
    'unit/main.c', 'unit/test_binary.c', 'unit/test_classify.c', 'unit/test_command.c',
    'unit/test_plan.c', 'unit/test_table.c', 'unit/test_text.c',
    include_directories: includes, dependencies: check, link_with: driver,
  )
  test('unit', unit_tests)
  executable('profcc-data-portable', '../src/tool/main.c', '../src/tool/os_portable.c',
             include_directories: includes, link_with: tool)
endif
