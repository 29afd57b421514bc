# The first job renders, and the second keeps one note on the merge request up to date.
# PREVIEW_TOKEN is a project access token with the scope api. Store it as a masked variable for the environment
# preview-note only, so that the job that renders does not get it.
preview:
  image: golang:1.26
  rules:
  - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
  - go install github.com/kustomize-preview/kustomize-preview/cmd/kustomize-preview@main # Pin it to a commit.
  - |
    # The remote's URL may hold the job's token, and a pipeline for merged results is not at the head commit.
    git remote set-url origin "$CI_PROJECT_URL.git"
    git checkout --quiet "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
    flags=(--tracked --appset=deploy/previews.yaml --against=deploy/production "--target-branch=$CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
    IFS=, read -ra labels <<<"${CI_MERGE_REQUEST_LABELS:-}"
    for label in "${labels[@]}"; do flags+=("--label=$label"); done
    status=0
    kustomize-preview check "${flags[@]}" || status=1
    kustomize-preview summary "${flags[@]}" --label= "--pr=$CI_MERGE_REQUEST_IID" "--title=$CI_MERGE_REQUEST_TITLE" \
      "--branch=$CI_MERGE_REQUEST_SOURCE_BRANCH_NAME" "--base=$CI_MERGE_REQUEST_DIFF_BASE_SHA" -o markdown >summary.md || status=1
    exit "$status"
  artifacts:
    when: always
    paths: [summary.md]

preview-note:
  image: alpine:3
  needs: [preview]
  rules:
  - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
    when: always
  environment: {name: preview-note, action: prepare}
  resource_group: preview-note-$CI_MERGE_REQUEST_IID
  variables:
    GIT_STRATEGY: empty
  script:
  - apk add --no-cache curl jq
  - |
    api() { curl --fail --silent --show-error --header "PRIVATE-TOKEN: $PREVIEW_TOKEN" "$@"; }
    notes=$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes
    marker='<!-- kustomize-preview summary -->'
    [ -s summary.md ] || echo 'There is no summary of the preview; see the pipeline.' >summary.md
    { echo "$marker"; cat summary.md; } >note.md
    api --output me.json "$CI_API_V4_URL/user"
    id='' page=1
    while [ -z "$id" ]; do
      api --output notes.json "$notes?per_page=100&page=$page"
      [ "$(jq length notes.json)" -gt 0 ] || break
      id=$(jq --arg marker "$marker" --slurpfile me me.json \
        'first(.[] | select(.author.id == $me[0].id and (.body | startswith($marker))) | .id)' notes.json)
      page=$((page + 1))
    done
    if [ -n "$id" ]; then method=PUT; else method=POST; fi
    api --output /dev/null --request "$method" --data-urlencode body@note.md "$notes${id:+/$id}"
