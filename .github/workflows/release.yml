# On a tag such as v0.2.0, publish the package and the images.
# Set the variables IMAGE (registry/owner/name) and REGISTRY_USER and the secret REGISTRY_TOKEN, and make this workflow
# a trusted publisher on PyPI.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  IMAGE: ${{ vars.IMAGE }}

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: The tag is the version
        run: |
          grep -Fqx "version = \"${GITHUB_REF_NAME#v}\"" pyproject.toml
      - run: pipx run build
      - uses: actions/upload-artifact@v4
        with: { name: dist, path: dist }

  image:
    needs: build
    strategy:
      matrix:
        include:
          - { arch: amd64, runner: ubuntu-24.04 }
          - { arch: aarch64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
      - name: Build and try it
        run: |
          docker build --build-arg "BUILD_VERSION=${GITHUB_REF_NAME#v}" --build-arg "BUILD_ARCH=$ARCH" --tag doings .
          docker run --rm doings demo --out /tmp/demo
      - name: Push it
        env:
          REGISTRY_USER: ${{ vars.REGISTRY_USER }}
          REGISTRY_TOKEN: ${{ secrets.REGISTRY_TOKEN }}
        run: |
          docker login "${IMAGE%%/*}" --username "$REGISTRY_USER" --password-stdin <<<"$REGISTRY_TOKEN"
          docker tag doings "$IMAGE-$ARCH:${GITHUB_REF_NAME#v}"
          docker push "$IMAGE-$ARCH:${GITHUB_REF_NAME#v}"

  package:
    needs: image
    runs-on: ubuntu-latest
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with: { name: dist, path: dist }
      - uses: pypa/gh-action-pypi-publish@release/v1
