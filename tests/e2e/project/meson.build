project('parts', 'c', 'cpp', default_options: ['werror=true'])

cc = meson.get_compiler('c')
configure_file(output: 'config.h', configuration: {
  'COMPILER': '"@0@ @1@ @2@"'.format(cc.get_id(), cc.version(), cc.get_linker_id()),
  'HAVE_FORK': cc.has_function('fork'),
  'HAVE_NOTHING': cc.has_function('no_such_function'),
  'LONG_SIZE': cc.sizeof('long'),
  'HAVE_SHADOW': cc.has_argument('-Wshadow'),
  'HAVE_NO_SUCH_FLAG': cc.has_argument('-fno-such-flag'),
  'HAVE_NO_SUCH_LINK_FLAG': cc.has_link_argument('-Wl,--no-such-flag'),
})

executable('app', 'main.cpp',
           link_with: [static_library('static', 'static.c'), shared_library('shared', 'shared.cpp')])
