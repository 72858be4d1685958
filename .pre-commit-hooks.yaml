# A claim depends on files that a commit may not touch, so both hooks look at whole projects.
- id: mathema-verify
  name: mathema verify
  description: Check the claims whose code changed, with the mathema of the active environment.
  entry: mathema pre-commit
  language: system
  pass_filenames: false
  always_run: true

- id: mathema-verify-isolated
  name: mathema verify
  description: The same in pre-commit's own environment, which lacks the project's dependencies.
  entry: mathema pre-commit
  language: python
  pass_filenames: false
  always_run: true
