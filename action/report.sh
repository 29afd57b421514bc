#!/usr/bin/env bash
# Runs check and summary, and writes the job's page. What they find does not fail it: that is the output status.
# shellcheck source=action/common.sh
source "$(dirname "$0")/common.sh"

# A workflow may have set these for all of its steps. With --exec=trusted, a function could read them in this process too.
if [[ -n ${GITHUB_TOKEN+set}${GH_TOKEN+set} ]]; then
  exec env -u GITHUB_TOKEN -u GH_TOKEN "$0"
fi

check_inputs() {
  need jq
  [[ -n $(pull number) ]] || fail "This is no pull request's workflow; run the action on pull_request."
  [[ -n $APPSET ]] || fail "Give the input appset, the file with the ApplicationSet."
  [[ $STRICT =~ ^(true|false)$ && $REPORT =~ ^(true|false)$ ]] || fail "The inputs strict and report take true or false."
  LABELS=${LABELS:-$(jq -c '[.pull_request.labels[]?.name]' "$GITHUB_EVENT_PATH")}
  jq -e 'type == "array" and all(type == "string")' <<<"$LABELS" >/dev/null 2>&1 ||
    fail 'The input labels takes a JSON array of names, such as ["preview"].'
}

enter_checkout() {
  cd -- "$CHECKOUT" 2>/dev/null || fail "The input working-directory names no directory."
  local commit
  commit=$(git rev-parse HEAD 2>/dev/null) || fail "There is no checkout; run actions/checkout first."
  if [[ $commit == "$GITHUB_SHA" && $commit != "$(pull head.sha)" ]]; then
    fail "Argo CD renders the pull request's head, and this checkout is of another commit; set the ref of actions/checkout to github.event.pull_request.head.sha."
  fi
  # No render reads .git/config, but a function that runs unconfined can.
  if git config --local --no-includes --list | grep -Ei '^http\.(.*\.)?extraheader=|://[^/@]*:[^/@]+@|https?://[^/@]+@' >/dev/null; then
    fail "The checkout holds a token, which the pull request could read; give actions/checkout persist-credentials: false."
  fi
}

# read_flags sets the flags of both commands, and those of summary alone.
read_flags() {
  local line base
  flags=(--tracked "--appset=$APPSET" "--against=$AGAINST" "--against-namespace=$AGAINST_NAMESPACE" "--project=$PROJECT")
  flags+=("--target-branch=$(pull base.ref)" "--author=$(pull user.login)")
  while IFS= read -r -d '' line; do
    flags+=("--label=$line")
  done < <(jq -j '.[] + "\u0000"' <<<"$LABELS")
  while read -r line; do
    [[ -z $line ]] || flags+=("$line")
  done <<<"${ARGS//$'\r'/}"

  # With no --label at all, summary would assume those that the generator requires.
  summary_flags=("--label=" "--pr=$(pull number)" "--sha=$(pull head.sha)" "--branch=$(pull head.ref)" "--title=$(pull title)")
  if base=$(git merge-base "$(pull base.sha)" HEAD 2>/dev/null); then
    summary_flags+=("--base=$(git rev-parse --short "$base")")
  else
    echo "::notice title=kustomize-preview::There is no plan, since the checkout lacks the target branch; for one, give actions/checkout fetch-depth: 0."
  fi
}

summarize() {
  "$BINARY" summary "${flags[@]}" "${summary_flags[@]}" --output="$1" >"$work/summary.$1" 2>"$work/summary.log"
}

write_page() {
  local page=$work/summary.markdown
  # Its standard output is annotations, which it has escaped.
  "$BINARY" check "${flags[@]}" --strict="$STRICT" --output=github 2>"$work/check.log" || status=1
  show "$work/check.log"
  local check_status=$status
  summarize markdown || status=1
  if [[ ! -s $page ]]; then
    printf '### Preview of pull request %s\n\nThere is no summary of it:\n\n' "$(pull number)" >"$page"
    # Nothing can end a block of code from inside when it is made by indenting.
    jq -Rrs '.[:5000] | splits("[\r\n]+") | "    " + .' "$work/summary.log" >>"$page"
  fi
  if ((check_status != 0)); then
    printf '\n**The check failed.** It also tries other branches than this one; see [the run](%s).\n' \
      "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" >>"$page"
  fi
  cat "$page" >>"$GITHUB_STEP_SUMMARY"
  set_output page "$page"
}

write_outputs() {
  summarize json || status=1
  show "$work/summary.log"
  if [[ -s $work/summary.json ]]; then
    set_output summary "$work/summary.json"
    set_output changed "$(jq -c .changes.workloads "$work/summary.json")"
  else
    set_output changed null
  fi
}

check_inputs
enter_checkout
read_flags
work=$(new_directory)
status=0
if [[ $REPORT == true ]]; then
  write_page
fi
write_outputs
if [[ $REPORT == true ]]; then
  set_output status "$status"
else
  # The step that reports will tell of a failure, where the author sees it.
  set_output status 0
fi
