# Both hooks run the `scantpy` on the PATH, so that they agree with the one that updates the snapshot.
- id: scantpy-grades
  name: scantpy grades
  description: Fails when a program's grade, or what a kit's tool runs, is not as in the snapshot.
  language: system
  # A change to the kit alone, or a deleted program, passes no file. So the hook always runs, and
  # `--all` adds the programs that the snapshot lists.
  entry: scantpy grade --all
  args: [--snapshot, grades.toml]
  types: [python]
  always_run: true
  require_serial: true

- id: scantpy-kit-check
  name: scantpy kit check
  description: Loads each kit that has changed, with its saved programs.
  language: system
  entry: scantpy kit check
  files: ^\.scantpy/kits/[^/]+\.(toml|kit|profile)$
