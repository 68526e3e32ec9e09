# For many projects: plans or reconciles each environment that a request or a merge affects. It needs estate-jobs.yml.
#
# Projects of one environment that depend on each other share a job, which takes them stage by stage, however many
# stages there are, and then finishes the deletes that waited. A `stage-N` below is needed only where one environment
# waits for another, as `prod` may for `shared`.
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
      stages: ${{ steps.find.outputs.stages }}
    steps:
      - uses: actions/checkout@v4
      - id: find
        uses: YOUR-ORG/gitstate@main
        with:
          command: affected

  plan:
    name: plan
    needs: affected
    if: needs.affected.outputs.any == 'true' && github.event_name == 'pull_request'
    permissions: {contents: read, pull-requests: write, id-token: write}
    strategy: {fail-fast: false, matrix: {jobs: "${{ fromJSON(needs.affected.outputs.stages)[0] }}"}}
    uses: ./.github/workflows/estate-jobs.yml
    with: {jobs: "${{ matrix.jobs }}"}
    secrets: inherit

  stage-0:
    name: stage 0
    needs: affected
    # `affected` fails while an environment that has left the config still has a record. The others need not wait.
    if: needs.affected.outputs.any == 'true' && github.event_name == 'push' && !cancelled()
    permissions: {contents: write, id-token: write}
    strategy: {fail-fast: false, matrix: {jobs: "${{ fromJSON(needs.affected.outputs.stages)[0] }}"}}
    uses: ./.github/workflows/estate-jobs.yml
    with: {jobs: "${{ matrix.jobs }}"}
    secrets: inherit

  stage-1:
    name: stage 1
    needs: [affected, stage-0]
    if: needs.stage-0.result == 'success' && fromJSON(needs.affected.outputs.stages)[1] && !cancelled()
    permissions: {contents: write, id-token: write}
    strategy: {fail-fast: false, matrix: {jobs: "${{ fromJSON(needs.affected.outputs.stages)[1] }}"}}
    uses: ./.github/workflows/estate-jobs.yml
    with: {jobs: "${{ matrix.jobs }}"}
    secrets: inherit

  stage-2:
    name: stage 2
    needs: [affected, stage-1]
    if: needs.stage-1.result == 'success' && fromJSON(needs.affected.outputs.stages)[2] && !cancelled()
    permissions: {contents: write, id-token: write}
    strategy: {fail-fast: false, matrix: {jobs: "${{ fromJSON(needs.affected.outputs.stages)[2] }}"}}
    uses: ./.github/workflows/estate-jobs.yml
    with: {jobs: "${{ matrix.jobs }}"}
    secrets: inherit

  stage-3:
    name: stage 3
    needs: [affected, stage-2]
    if: needs.stage-2.result == 'success' && fromJSON(needs.affected.outputs.stages)[3] && !cancelled()
    permissions: {contents: write, id-token: write}
    strategy: {fail-fast: false, matrix: {jobs: "${{ fromJSON(needs.affected.outputs.stages)[3] }}"}}
    uses: ./.github/workflows/estate-jobs.yml
    with: {jobs: "${{ matrix.jobs }}"}
    secrets: inherit

  stage-4:
    name: stage 4
    needs: [affected, stage-3]
    if: needs.stage-3.result == 'success' && fromJSON(needs.affected.outputs.stages)[4] && !cancelled()
    permissions: {contents: write, id-token: write}
    strategy: {fail-fast: false, matrix: {jobs: "${{ fromJSON(needs.affected.outputs.stages)[4] }}"}}
    uses: ./.github/workflows/estate-jobs.yml
    with: {jobs: "${{ matrix.jobs }}"}
    secrets: inherit

  too-many-stages:
    needs: [affected, stage-4]
    if: needs.stage-4.result == 'success' && fromJSON(needs.affected.outputs.stages)[5] && !cancelled()
    runs-on: ubuntu-latest
    steps:
      - run: echo "::error::Some environments are not applied. Add a stage-5 to this workflow." && exit 1
