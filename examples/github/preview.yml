# Copy this to .github/workflows. It is for a repository with one image for each directory in services/, whose workload has
# the directory's name, and for an ApplicationSet from: kustomize-preview init deploy/production --baseline staging
name: Preview
on:
  pull_request:
permissions: {}
# A newer push ends the run of an older one, which would otherwise set its labels and its comment last.
concurrency:
  group: preview-${{ github.event.pull_request.number }}
  cancel-in-progress: true
env:
  HEAD_SHA: ${{ github.event.pull_request.head.sha }}
defaults:
  run:
    shell: bash
jobs:
  check:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pull-requests: write
    outputs:
      services: ${{ steps.choose.outputs.services }}
      labels: ${{ steps.choose.outputs.labels }}
    steps:
    - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      with:
        ref: ${{ github.event.pull_request.head.sha }}
        fetch-depth: 0
        persist-credentials: false
    # The labels of an earlier push are left out: one may name a workload that is gone.
    - id: manifests
      uses: kustomize-preview/kustomize-preview@main # Pin it to a commit.
      with:
        appset: deploy/previews.yaml
        labels: '["preview"]'
        report: false
    - id: choose
      name: Choose the labels
      env:
        BASE_SHA: ${{ github.event.pull_request.base.sha }}
        CHANGED: ${{ steps.manifests.outputs.changed }}
      # With no preview/NAME label, all workloads run. That is for a change that may touch any, such as one to a shared
      # library, and for a name that is too long for a label.
      run: |
        services=$(git ls-tree -dz --name-only HEAD:services | tr '\0' '\n' | jq -Rsc 'split("\n")[:-1]')
        labels=$(git diff -z --name-only --no-renames "$BASE_SHA...HEAD" | tr '\0' '\n' | jq -Rsc --argjson services "$services" --argjson changed "$CHANGED" '
          (split("\n")[:-1] | map(split("/") | select(.[0] != "deploy"))) as $files
          | ($files | map(select(.[0] == "services" and IN(.[1]; $services[]))[1])) as $edited
          | ($edited + $changed | unique | map("preview/" + .)) as $own
          | if $changed == null or ($edited | length) < ($files | length) or any($own[]; length > 50) then [] else $own end
          | ["preview"] + .')
        printf 'services=%s\nlabels=%s\n' "$services" "$labels" >>"$GITHUB_OUTPUT"
    # Labels that GITHUB_TOKEN sets start no workflow, so this run describes the preview that they will make.
    - uses: kustomize-preview/kustomize-preview@main
      with:
        appset: deploy/previews.yaml
        against: deploy/production
        labels: ${{ steps.choose.outputs.labels }}

  # Every image gets the commit's tag, since a workload also runs when it only calls a changed one. The cache makes that quick.
  images:
    needs: check
    # These two have a token that cannot push or label.
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    strategy:
      matrix:
        service: ${{ fromJSON(needs.check.outputs.services) }}
    env:
      SERVICE: ${{ matrix.service }}
    steps:
    - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      with:
        ref: ${{ github.event.pull_request.head.sha }}
        persist-credentials: false
    - uses: docker/setup-buildx-action@37fe631027851001ddb9b187196cc803df7f5f0e # v4.3.0
    - uses: docker/login-action@4907a6ddec9925e35a0a9e82d7399ccc52663121 # v4.1.0
      with:
        registry: ghcr.io
        username: ${{ github.actor }}
        password: ${{ github.token }}
    - name: Build and push
      run: |
        image=ghcr.io/${GITHUB_REPOSITORY,,}/$SERVICE
        docker buildx build --push --tag "$image:$HEAD_SHA" \
          --cache-from "type=registry,ref=$image:preview-cache" --cache-to "type=registry,ref=$image:preview-cache,mode=max" "services/$SERVICE"

  labels:
    needs: [check, images]
    runs-on: ubuntu-24.04
    permissions:
      pull-requests: write
      # A label that the repository does not have yet is made by this right.
      issues: write
    steps:
    - name: Set the labels
      env:
        GH_TOKEN: ${{ github.token }}
        NUMBER: ${{ github.event.pull_request.number }}
        LABELS: ${{ needs.check.outputs.labels }}
      # One request replaces ours and keeps the others, so Argo CD never sees half of them. The label preview stays through
      # a push: without it, Argo CD would delete the preview.
      run: |
        pull=$(gh api "repos/$GITHUB_REPOSITORY/pulls/$NUMBER")
        if [[ $(jq -r .head.sha <<<"$pull") == "$HEAD_SHA" ]]; then
          jq --argjson ours "$LABELS" '{labels: ([.labels[].name | select(startswith("preview/") | not)] + $ours | unique)}' <<<"$pull" |
            gh api --silent --method PUT "repos/$GITHUB_REPOSITORY/issues/$NUMBER/labels" --input -
        fi
