- id: geness
  name: geness check-commit
  description: Stop a commit that leaves the active task's approved scope.
  entry: geness check-commit --text
  language: python
  # It reads the index itself: the framework's list of files leaves out deletions.
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
