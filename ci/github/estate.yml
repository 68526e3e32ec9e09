# For many projects: one job for each environment that a request or a merge affects.
name: Estate
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  affected:
    permissions:
      contents: read
      pull-requests: write # to withdraw the comment on an environment that is no longer affected
    runs-on: ubuntu-latest
    outputs:
      any: ${{ steps.find.outputs.any }}
      matrix: ${{ steps.find.outputs.matrix }}
    steps:
      - uses: actions/checkout@v4
      - id: find
        uses: YOUR-ORG/gitstate@main
        with:
          command: affected

  plan:
    needs: affected
    if: needs.affected.outputs.any == 'true' && github.event_name == 'pull_request'
    permissions:
      contents: read
      pull-requests: write
      id-token: write
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.affected.outputs.matrix) }}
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
    needs: affected
    # `affected` fails while an environment that has left the config still has a record. The others need not wait.
    if: needs.affected.outputs.any == 'true' && github.event_name == 'push' && !cancelled()
    environment: ${{ matrix.environment }}
    permissions:
      contents: write
      id-token: write
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.affected.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v4
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.APPLY_ROLE }}
          aws-region: us-east-1
      - uses: YOUR-ORG/gitstate@main
        with:
          command: reconcile
          directory: ${{ matrix.directory }}
          environment: ${{ matrix.environment }}
