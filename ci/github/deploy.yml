# Reconciles dev on a merge, then applies to prod the plan that a reviewer approved.
# Runs need no concurrency group: they wait for gitstate's lock, and one that has been overtaken is skipped.
name: Deploy
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: write # for the lock and the record
  id-token: write
jobs:
  dev:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    environment: dev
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
          environment: dev

  plan-prod:
    needs: dev
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.PLAN_ROLE }}
          aws-region: us-east-1
      - uses: YOUR-ORG/gitstate@main
        with:
          command: plan
          environment: prod
          arguments: --out prod.plan
      - uses: actions/upload-artifact@v4
        with:
          name: prod-plan
          path: prod.plan
          overwrite: true

  prod:
    needs: plan-prod
    runs-on: ubuntu-latest
    environment: prod # give it required reviewers
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: prod-plan
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.APPLY_ROLE }}
          role-duration-seconds: 14400 # the default of an hour can end while a run waits
          aws-region: us-east-1
      - uses: YOUR-ORG/gitstate@main
        with:
          command: apply
          environment: prod
          arguments: prod.plan
