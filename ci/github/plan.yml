# Plans each pull request, and keeps one comment for each environment. A fork gets a diff in the job's summary.
name: Plan
on:
  pull_request:
  merge_group:
permissions:
  contents: read
  pull-requests: write
  id-token: write
concurrency:
  group: plan-${{ github.ref }}
  cancel-in-progress: true
jobs:
  plan:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        environment: [dev, prod]
    steps:
      - uses: actions/checkout@v4
      - uses: aws-actions/configure-aws-credentials@v4
        # Not for forks or Dependabot.
        if: >-
          github.event_name == 'merge_group' ||
          github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
        with:
          role-to-assume: ${{ vars.PLAN_ROLE }}
          aws-region: us-east-1
      - uses: YOUR-ORG/gitstate@main
        with:
          command: plan
          environment: ${{ matrix.environment }}
