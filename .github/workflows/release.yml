# Publishes the downloads and the site for a tag such as v0.2.0. The steps are in .github/release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  command:
    strategy:
      matrix:
        # The oldest Ubuntu, as a build runs only on its own glibc or a newer one.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: .github/release toolchain
      - run: .github/release command
      - uses: actions/upload-artifact@v4
        with:
          name: download-${{ matrix.os }}
          path: target/downloads
          if-no-files-found: error

  web:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: .github/release toolchain
      - run: .github/release extension
      - run: .github/release site
      - uses: actions/upload-artifact@v4
        with:
          name: download-web
          path: target/downloads
          if-no-files-found: error
      - uses: actions/upload-pages-artifact@v3
        with:
          path: target/site

  publish:
    needs: [command, web]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: download-*
          path: target/downloads
          merge-multiple: true
      - run: .github/release checksums
      - run: .github/release publish
        env:
          GH_TOKEN: ${{ github.token }}

  pages:
    needs: publish
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
