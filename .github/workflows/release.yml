name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  packages:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --privileged
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates curl git gh
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: scripts/package
      - name: Check that the tag is the version
        run: ls build/packages/profcc_"${GITHUB_REF_NAME#v}"_*.deb
      - run: gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md build/packages/*
        env:
          GH_TOKEN: ${{ github.token }}
