# Renaming any file can break an import or a pattern, so both hooks run on every commit.
- id: prompt-inspector
  name: Check instruction files
  description: Installs Prompt Inspector, with Qt, and runs its checks.
  entry: prompt-inspector check --count none
  language: python
  pass_filenames: false
  always_run: true
- id: prompt-inspector-installed
  name: Check instruction files
  description: Runs the prompt-inspector on your PATH, which may be the install without Qt.
  entry: prompt-inspector check --count none
  language: system
  pass_filenames: false
  always_run: true
