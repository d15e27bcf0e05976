project('profcc', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=0.60',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=release'],
)

cc = meson.get_compiler('c')
windows = host_machine.system() == 'windows'
os = windows ? 'windows' : 'posix'

add_project_arguments(
  cc.get_supported_arguments(
    '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wold-style-definition',
    '-Wwrite-strings', '-Wformat=2', '-Wvla', '-Wundef', '-Wpointer-arith',
  ),
  '-D_GNU_SOURCE', '-D_DARWIN_C_SOURCE', '-D_FILE_OFFSET_BITS=64',
  '-DPROFCC_VERSION="@0@"'.format(meson.project_version()),
  '-DPROFCC_HOST_TRIPLE="@0@-@1@"'.format(
    host_machine.cpu_family() == 'x86' ? 'i686' : host_machine.cpu_family(), host_machine.system()),
  language: 'c',
)

if windows
  add_project_arguments('-D__USE_MINGW_ANSI_STDIO=1', language: 'c')
endif

is_static = get_option('static')
if is_static
  add_project_link_arguments('-static', language: 'c')
endif
yaml = dependency('yaml-0.1', include_type: 'system', static: is_static or get_option('static_yaml'))
cjson = dependency('libcjson', include_type: 'system', static: is_static)
zlib = dependency('zlib', include_type: 'system', static: is_static)
demangler = cc.find_library('stdc++', required: false, static: windows or is_static)
if not demangler.found()
  demangler = cc.find_library('c++')
endif
rust_demangler = cc.find_library('iberty', has_headers: 'libiberty/demangle.h', required: false)
if rust_demangler.found()
  add_project_arguments('-DPROFCC_HAS_LIBIBERTY', language: 'c')
endif
libdw = dependency('libdw', include_type: 'system', static: is_static,
                   required: get_option('observer').require(host_machine.system() == 'linux'))
includes = include_directories('src', 'include')

subdir('src')
subdir('tests')

install_data('ci/cover', 'ci/gitlab.yml', install_dir: get_option('datadir') / 'profcc')
install_headers('include/profcc/profcc.h', subdir: 'profcc')
install_man('man/profcc.1', 'man/profcc-data.1')
install_data('man/profcc.1', rename: 'profc++.1', install_dir: get_option('mandir') / 'man1')
install_data('README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', 'LICENSE',
             install_dir: get_option('datadir') / 'doc/profcc')
foreach folder : ['docs', 'examples']
  install_subdir(folder, install_dir: get_option('datadir') / 'doc/profcc')
endforeach
foreach name : ['profcc', 'profc++', 'profcc-data']
  install_data('data/completion.bash', rename: name,
               install_dir: get_option('datadir') / 'bash-completion/completions')
endforeach
