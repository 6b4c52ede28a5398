name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  pocl:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: ./bootstrap.sh test
