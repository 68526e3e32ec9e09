# Goes with estate.yml, which calls it once for every 256 jobs of a stage: that is the most that a matrix may have.
name: Estate jobs
on:
  workflow_call:
    inputs:
      jobs:
        type: string
        required: true
jobs:
  plan:
    name: ${{ matrix.project }}/${{ matrix.environment }}
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(inputs.jobs) }}
    steps:
      - uses: actions/checkout@v4
      - uses: aws-actions/configure-aws-credentials@v4
        # Not for forks or Dependabot.
        if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
        with:
          role-to-assume: ${{ vars.PLAN_ROLE }}
          aws-region: us-east-1
      - uses: YOUR-ORG/gitstate@main
        with:
          command: plan
          directory: ${{ matrix.directory }}
          environment: ${{ matrix.environment }}

  reconcile:
    name: ${{ matrix.project }}/${{ matrix.environment }}
    if: github.event_name == 'push' && !cancelled()
    environment: ${{ matrix.environment }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(inputs.jobs) }}
    steps:
      - uses: actions/checkout@v4
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.APPLY_ROLE }}
          role-duration-seconds: 14400 # the default of an hour can end while a run waits
          aws-region: us-east-1
      - uses: YOUR-ORG/gitstate@main
        with:
          command: reconcile
          directory: ${{ matrix.directory }}
          environment: ${{ matrix.environment }}
