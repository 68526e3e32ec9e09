# Fails, with the differences in its summary, when prod differs from the commit that was last applied.
name: Drift
on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
  id-token: write
jobs:
  drift:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.PLAN_ROLE }}
          aws-region: us-east-1
      - uses: YOUR-ORG/gitstate@main
        with:
          command: drift
          environment: prod
