# A job extends .profcc, and sets PROFCC_PACKAGE to the address of profcc's tarball and COVERAGE_COMMAND to what
# builds and tests. The script `cover` lists the other variables.
.profcc:
  variables:
    GIT_DEPTH: 0
    COVERAGE_BASE: $CI_MERGE_REQUEST_DIFF_BASE_SHA
  script:
    - profcc_folder=$(mktemp -d)
    - curl --fail --silent --show-error --location -- "$PROFCC_PACKAGE" | tar -C "$profcc_folder" --strip-components=1 -xz
    - PATH=$profcc_folder/bin:$PATH "$profcc_folder/share/profcc/cover"
  coverage: '/^Total +(\d+\.\d+)%/'
  artifacts:
    when: always
    paths: [coverage]
    reports:
      coverage_report: {coverage_format: cobertura, path: coverage/coverage.xml}
