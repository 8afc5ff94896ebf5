name: Emulators

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add x86_64-linux-android
      - name: Build with the runner's NDK
        run: scripts/build-android --target x86_64-linux-android
      - uses: actions/upload-artifact@v4
        with:
          name: binary
          path: target/x86_64-linux-android/release/android-mcpd

  doctor:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        api: [26, 30, 34, 36]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: binary
      - name: Let the emulator use KVM
        run: sudo chmod 666 /dev/kvm
      - uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: ${{ matrix.api }}
          target: google_apis
          arch: x86_64
          # As on a user's phone, where a tap can land during an animation.
          disable-animations: false
          script: scripts/test-device --binary android-mcpd --report report.json
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: report-api-${{ matrix.api }}
          path: report.json
