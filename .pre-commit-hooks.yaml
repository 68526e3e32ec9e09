# None applies anything, and each judges the index. They run on every commit, because config can
# read any file, and because pre-commit passes no file names for a commit that only deletes.
- id: gitstate-validate
  name: gitstate validate
  description: Check the staged config of every gitstate project.
  entry: gitstate validate --staged --all
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
- id: gitstate-diff
  name: gitstate diff
  description: Show what the commit changes, and stop it if a guard such as `protect` would refuse it.
  entry: gitstate diff --staged --all
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
- id: gitstate-render
  name: gitstate render
  description: Run the renderers of every gitstate project, and stop the commit if a staged target is not up to date.
  entry: gitstate render --check --staged --all
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
