# Keeps the environment pr-NUMBER at a pull request's head, and destroys it when the request closes.
name: Preview
on:
  pull_request:
    types: [opened, reopened, synchronize]
  pull_request_target:    # unlike pull_request, it also starts for a request that has a merge conflict
    types: [closed]
permissions:
  contents: write
  pull-requests: write
  id-token: write
concurrency: preview-${{ github.event.pull_request.number }}
jobs:
  preview:
    # Not for forks or Dependabot.
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.PREVIEW_ROLE }}
          role-duration-seconds: 14400 # the default of an hour can end while a run waits
          aws-region: us-east-1
      - uses: YOUR-ORG/gitstate@main
        with:
          command: preview
          all: true # each project that has the environment: made producers first, and destroyed consumers first
